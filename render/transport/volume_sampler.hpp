#pragma once

#include "render/media/media_ray.hpp"
#include "render/transport/path_integrator.hpp"

namespace mote {

/// Picks the points at which a pixel's paths start in the volumes. It marches the pixel's rays, and samples among their
/// steps by the light that each would scatter to the camera. Near lamps, half of the samples follow their irradiance
/// too, so that a glow or a narrow beam gets its share.
class VolumeSampler {
public:
    explicit VolumeSampler(const TransportScene& transport);

    /// Marches a pixel's rays up to its surfaces. Returns false if nothing scatters there.
    bool march(int x, int y, std::span<const DeepTile::SurfaceSample> surfaces);

    /// Returns the share of even light that the pixel's volumes scatter to the camera.
    double scattered_share() const { return max_component(total_); }
    double mean_depth() const { return mean_depth_; }

    /// A start of a path. The mean of weight × light over all samples is the pixel's mean light.
    struct Sample {
        PathIntegrator::ScatterPoint point;
        Vec3 weight;
    };
    Sample sample(PixelSampler& sampler) const;

private:
    /// One step of one ray in one medium.
    struct Step {
        Vec3f weight;  ///< What it scatters to the camera of even light.
        float optical_depth;
        float lamp_light;
        int index, stride;
        std::uint16_t ray, medium;
    };
    /// A ray's steps lie at origin + index × step.
    struct SteppedRay {
        Vec3 origin, step;
        float time;
        Vec3 surface{},
            normal{};  ///< Where it first meets a surface, and that surface's normal, which is zero if there is none.
    };

    void add_steps(std::uint16_t ray, std::span<const DeepTile::SurfaceSample> surfaces, double depth_step);
    double lamp_light_at(const Vec3& point) const;

    const TransportScene& transport_;
    const RenderScene& scene_;
    int ray_count_;
    double step_length_;
    double overshoot_ =
        0;  // The steps go this far past the surfaces, so as to hold all that the film's coarser ones find.
    MediaRay media_ray_;
    std::vector<SteppedRay> rays_;
    std::vector<Step> steps_;
    std::vector<double> cdf_;
    Vec3 total_{};
    double mean_depth_ = 0;
};

}  // namespace mote
