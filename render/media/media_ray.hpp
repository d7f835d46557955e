#pragma once

#include "render/media/light_falloff.hpp"
#include "render/media/medium.hpp"

namespace mote {

/// What unbaked voxels send to the camera: the light that they scatter at albedo 1, and whether they also glow.
struct MediumShading {
    Vec3f light{1, 1, 1};
    bool glows = false;
};

/// Ray marches the emission-absorption integral through all media together, in equal steps. Each step is integrated as
/// a homogeneous segment, so its opacity stays within 0 to 1 however dense it is. Empty bricks are skipped, and the ray
/// ends once it is nearly opaque.
///
/// The steps suit the finest medium. Where the ray is only in far coarser ones, each of a batch's samples stands for
/// `stride` steps, so that a wisp before the lens does not make a whole landscape of fog as slow as itself.
class MediaRay {
public:
    /// One medium's state along the ray, with its values over the current batch of steps.
    struct Track {
        const Medium* medium = nullptr;
        MediumCursor cursor;
        Float4 scale{};  ///< Converts the medium's values to the colour and optical depth of a step.
        MediumCursor::StepBatch values{};
        Float4 radiance{};       ///< The whole batch's radiance, as it reaches the ray's origin.
        bool is_active = false;  ///< False if the batch misses the medium; `values` is then stale.
        std::optional<LightFalloff> falloff{};
        int max_stride = 1;
        int first = 0, last = -1;  ///< The steps within the medium's bounds.
    };
    /// The attenuation of each of a batch's steps.
    struct BatchTransmittance {
        std::array<float, steps_per_batch> weights;  ///< The fraction of each step's light that reaches the origin.
        std::array<float, steps_per_batch> transmittances;  ///< The transmittance from the origin to each step's end.
    };

    /// `spread` is the ray's angular footprint, in radians. `time` moves the media by their flow.
    void begin(std::span<const Medium> media, const Vec3& origin, const Vec3& step, double spread, float time = 0,
               const MediumShading& shading = {});

    /// Returns the next step at which there may be something, or `MediumCursor::done`.
    int next() const;

    /// Samples and integrates a batch of steps from k on. Steps from `end` on count as empty.
    void sample_batch(int k, int end);
    /// Returns how many steps each sample of the current batch stands for. Sample i begins at step k + i × stride.
    int stride() const { return stride_; }
    Vec3 velocity(std::size_t medium, int sample) const { return tracks_[medium].cursor.velocity(batch_ + sample); }

    /// Returns one medium's colour and alpha over some steps of the current batch, as they reach the ray's origin.
    Float4 radiance(std::size_t medium, int from = 0, int to = steps_per_batch) const {
        const Track& track = tracks_[medium];
        if (!track.is_active) return Float4{};
        if (to - from == steps_per_batch) return track.radiance;
        Float4 sum{};
        for (int i = from; i < to; ++i) sum += track.values[i] * attenuation_.weights[i];
        return sum * track.scale;
    }

    float transmittance_after(int step) const { return attenuation_.transmittances[step]; }
    float optical_depth(int step) const;

private:
    void start_cursors(int first, int stride);
    int stride_at(int k, int end) const;

    std::vector<Track> tracks_;
    BatchTransmittance attenuation_{};
    MediumShading shading_;
    Vec3 origin_{}, step_{};
    double spread_ = 0;
    float time_ = 0;
    int max_stride_ = 1;
    // The cursors count samples of `stride_` steps, from the step `first_` on.
    int first_ = 0;
    int stride_ = 1;
    int batch_ = 0;  // The cursors' number for the current batch's first sample.
};

double finest_voxel(std::span<const Medium> media);

/// Returns baked media's colour and alpha along a secondary ray, up to `distance`, in coarse steps. `jitter` runs from
/// 0 to 1.
Float4 march_secondary_ray(std::span<const Medium> media, const Ray& ray, double distance, double jitter);

}  // namespace mote
