#pragma once

#include "render/sampler.hpp"
#include "render/shadows/shadows.hpp"
#include "render/stage.hpp"
#include "render/surfaces/scattering.hpp"

namespace mote {

/// Follows one sample's light back through mirrors, glass and diffuse bounces.
class Shader {
public:
    Shader(const Stage& stage, const Shadows& shadows, PixelSampler& sampler)
        : stage_(stage), shadows_(shadows), sampler_(sampler) {}

    /// How a ray came to be.
    struct Path {
        int turns = 0;
        int bounces = 0;       ///< Those of the turns that were diffuse.
        double weight = 1;     ///< In the sample.
        double roughness = 0;  ///< Of the roughest surface on the way.
    };

    Vec3 shade(const TimedRay& ray, const Prop& prop, const Material& material, const SurfacePoint& point,
               const Path& path);

private:
    /// What shading one hit works from.
    struct Spot {
        const TimedRay& ray;
        const SurfacePoint& point;
        const Scattering& scattering;
        const Path& path;

        TimedRay leaving(const Vec3& direction) const {
            return {{point.shadow_origin, direction}, ray.time, ray.within};
        }
    };

    Vec3 from_lamps(const Spot& spot);
    Vec3 from_sky_maps(const Spot& spot);
    Vec3 from_all_round(const Spot& spot);
    Vec3 from_gloss(const Spot& spot, const Prop& prop);
    Vec3 trace(const TimedRay& ray, const Path& path, double density);
    Vec3 sky_light(const TimedRay& ray, double density) const;

    const Stage& stage_;
    const Shadows& shadows_;
    PixelSampler& sampler_;
};

}  // namespace mote
