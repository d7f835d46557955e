#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/geometry/pose.hpp"
#include "core/geometry/ray_interval.hpp"
#include "core/runtime/huge_pages.hpp"
#include "core/simd/float8.hpp"
#include "render/film/deep_tile.hpp"
#include "render/lights/light_set.hpp"
#include "render/media/flow_field.hpp"

namespace mote {

/// A medium's optical properties. `anisotropy` is the g of the Henyey-Greenstein phase function.
struct MediumCoefficients {
    double extinction = 1;  ///< The extinction per metre, at density 1.
    Vec3 albedo{1, 1, 1};
    Vec3 emission{};  ///< Radiance per metre, at density 1.
    double anisotropy = 0;
};

/// A participating medium on a sparse voxel grid, ready to be ray marched. Its voxels come in bricks of 8³ that share
/// their outer layers, so that a trilinear lookup never leaves its brick.
struct Medium {
    static constexpr int brick_cells = 7;
    static constexpr std::size_t brick_voxels = 512;
    /// Empty space is skipped in blocks of this many bricks a side, where it can be.
    static constexpr int block_side = 4;

    /// A cube of 8³ voxels, which spans 7³ cells.
    struct Brick : SlabAllocated<Brick> {
        Vec3i origin;  ///< The position of the first voxel, in voxels.
        /// Alpha is the density. The colour is a tint times that or, once baked, the light sent to the camera per
        /// metre.
        alignas(64) std::array<Float4, brick_voxels> voxels;
        std::vector<Vec3f> velocities{};  ///< These are stored only for the motion AOV.
    };

    MediumCoefficients coefficients;
    MatteSource matte{};
    Pose placement;  ///< The transform from voxel coordinates to the world.
    Vec3i size{};    ///< The grid's size, in bricks.
    std::vector<std::unique_ptr<Brick>> bricks{};
    /// For each slot of the grid, an index into `bricks`; −1 if the slot is empty, or −2 if its whole block is.
    std::vector<std::int32_t> directory{};

    /// If set, the colours hold only this light's in-scattering, and still lack its falloff; see light_falloff.hpp.
    /// Alpha is then the mean extinction on the way from the light.
    std::optional<AnalyticLight> light{};
    double max_step = infinity;  ///< The longest step, in metres, at which marching it is accurate.

    bool is_baked = false;
    std::shared_ptr<const FlowField> flow{};  ///< This is null if the voxels stand still while the shutter is open.

    std::size_t index_of(const Vec3i& brick) const {
        return (static_cast<std::size_t>(brick.x) * size.y + brick.y) * size.z + brick.z;
    }
    Vec3i brick_at(std::size_t place) const {
        return Vector3<std::size_t>{place / size.z / size.y, place / size.z % size.y, place % size.z}.as<int>();
    }
    Bounds voxel_bounds() const { return {{}, (size * brick_cells).as<double>()}; }
    Bounds bounds() const { return placement.to_world(voxel_bounds()); }
    double voxel_size() const { return min_component(placement.scale); }

    /// Drops the bricks that hold nothing, and fills the directory.
    void build_directory();
    Medium clone() const;
    /// Returns the greatest density in each brick.
    std::vector<float> brick_peaks() const;

    Vec3 velocity_to_world(const Vec3f& voxels_per_second) const {
        return placement.rotate(voxels_per_second.as<double>() * placement.scale);
    }
    Vec3 flow_at(const Vec3& point) const {
        return flow ? velocity_to_world(flow->at(placement.to_local(point).as<float>())) : Vec3{};
    }
    /// Returns the mean of the flow. Only the camera sees the flow itself; for all other rays the medium moves rigidly.
    Vec3 drift() const { return flow ? velocity_to_world(flow->mean()) : Vec3{}; }
    /// Returns the share of the stopped light that an unbaked voxel scatters, times its density.
    Float4 scattering_of(Float4 voxel) const {
        return min(voxel * with_alpha(coefficients.albedo.as<float>(), 1), splat(voxel[3]));
    }
};

/// Returns an upper bound of the extinction of all the media together, per metre.
double peak_extinction_of(std::span<const Medium> media);
/// Returns such a bound for the voxels within a few bricks of a point.
double peak_extinction_near(std::span<const Medium> media, const Vec3& point);

/// Steps through a medium are taken this many at a time, so that they vectorise and overlap.
inline constexpr int steps_per_batch = 32;

/// Samples a medium along a ray at the points origin + k × step, for rising k, and skips empty space.
class MediumCursor {
public:
    static constexpr int done = std::numeric_limits<int>::max();

    MediumCursor() = default;
    /// A shutter `time` other than 0 moves the medium by its flow.
    MediumCursor(const Medium& medium, const Vec3& origin, const Vec3& step, float time = 0);

    /// Returns the next k at which the medium may be non-empty, or `done`.
    int next() const { return next_; }
    /// These two return the first and the last k within the medium's bounds. The last is −1 if there is none.
    int first() const { return first_; }
    int last() const { return last_; }

    using StepBatch = std::array<Float4, steps_per_batch>;

    /// Samples a batch of steps from k on, and advances `next` past them. k must not exceed `next`.
    void sample_batch(int k, StepBatch& values);

    /// Returns the velocity of the medium at step k.
    Vec3 velocity(int k) const;

private:
    Vec3f point_at(int k) const { return min(max(start_ + step_ * static_cast<float>(k - first_), Vec3f{}), limit_); }
    Vec3i brick_of(const Vec3f& point) const {
        return min((point * (1.0F / Medium::brick_cells)).as<int>(), medium_->size - Vec3i::all(1));
    }
    void skip_empty_space();

    const Medium* medium_ = nullptr;
    Vec3f start_{}, step_{}, limit_;  // These are in voxel coordinates.
    Vec3f steps_per_voxel_{};
    float time_ = 0;
    int first_ = 0;
    int next_ = done;
    int last_ = -1;
};

}  // namespace mote
