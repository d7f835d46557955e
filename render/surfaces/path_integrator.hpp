#pragma once

#include "render/pixel_sampler.hpp"
#include "render/render_scene.hpp"
#include "render/shadows/shadow_maps.hpp"
#include "render/surfaces/bsdf.hpp"

namespace mote {

/// A recursive path tracer for one camera sample. Each hit samples every light directly, and continues along a diffuse,
/// a reflected and a refracted ray where the material has them. Environment maps use multiple importance sampling
/// (Veach and Guibas 1995). Paths end by Russian roulette or at a fixed depth, and take at most
/// `RenderSettings::bounces` diffuse bounces.
class PathIntegrator {
public:
    PathIntegrator(const RenderScene& scene, const ShadowMaps& shadows, PixelSampler& sampler)
        : scene_(scene), shadows_(shadows), sampler_(sampler) {}

    /// What a path has accumulated between the camera and the current ray.
    struct PathState {
        int depth = 0;
        int bounces = 0;        ///< The number of diffuse bounces among the `depth` scattering events.
        double throughput = 1;  ///< The path's weight in the camera sample.
        double roughness = 0;   ///< The roughness of the last surface, which never falls along a path.
    };

    Vec3 shade(const TimedRay& ray, const Instance& instance, const Material& material, const SurfacePoint& point,
               const PathState& path);

private:
    /// Everything that shading one hit needs.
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
