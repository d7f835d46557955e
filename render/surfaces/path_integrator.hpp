#pragma once

#include "render/pixel_sampler.hpp"
#include "render/render_scene.hpp"
#include "render/shadows/shadow_maps.hpp"
#include "render/surfaces/bsdf.hpp"

namespace mote {

/// Follows one sample's light back through mirrors, glass and diffuse bounces.
class PathIntegrator {
public:
    PathIntegrator(const RenderScene& scene, const ShadowMaps& shadows, PixelSampler& sampler)
        : scene_(scene), shadows_(shadows), sampler_(sampler) {}

    /// How a ray came to be.
    struct PathState {
        int depth = 0;
        int bounces = 0;        ///< Those of the turns that were diffuse.
        double throughput = 1;  ///< In the sample.
        double roughness = 0;   ///< Of the roughest surface on the way.
    };

    Vec3 shade(const TimedRay& ray, const Instance& instance, const Material& material, const SurfacePoint& point,
               const PathState& path);

private:
    /// What shading one hit works from.
    struct SurfaceInteraction {
        const TimedRay& ray;
        const SurfacePoint& point;
        const Bsdf& bsdf;
        const PathState& path;

        TimedRay spawn_ray(const Vec3& direction) const {
            return {{point.shadow_origin, direction}, ray.time, ray.inside_of};
        }
    };

    Vec3 sample_punctual_lights(const SurfaceInteraction& interaction);
    Vec3 sample_environment_maps(const SurfaceInteraction& interaction);
    Vec3 sample_diffuse(const SurfaceInteraction& interaction);
    Vec3 sample_specular(const SurfaceInteraction& interaction, const Instance& instance);
    Vec3 trace(const TimedRay& ray, const PathState& path, double pdf);
    Vec3 environment_radiance(const TimedRay& ray, double pdf) const;

    const RenderScene& scene_;
    const ShadowMaps& shadows_;
    PixelSampler& sampler_;
};

}  // namespace mote
