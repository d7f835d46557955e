#pragma once

#include <functional>
#include <vector>

#include "core/geometry/collision_body.hpp"
#include "core/particles/frame.hpp"
#include "core/simd/prefetch.hpp"
#include "render/camera.hpp"
#include "render/film/color_channel.hpp"
#include "render/gather_column.hpp"
#include "render/lights/light_set.hpp"
#include "render/materials/dielectric_stack.hpp"
#include "render/media/medium.hpp"
#include "render/pixel_sampler.hpp"
#include "render/render_settings.hpp"
#include "render/sprites/sprite_set.hpp"
#include "render/sprites/streak_limits.hpp"

namespace mote {

/// Everything needed to render one frame: its particles, camera, lights, surfaces, sprites and media.
struct RenderScene {
    const Frame& frame;
    const CameraShutter& shutter;
    const RenderSettings& settings;
    AovSet layers;

    GatherColumn<float> radius{frame.radius}, opacity{frame.opacity};
    GatherColumn<Vec3f> color{frame.color};
    std::shared_ptr<const Bitmap> plate{};  ///< Null unless the picture lies over a plate, or may mirror it.
    LightSet lights{};
    std::size_t light_groups = 0;               ///< The number of the scene's lights.
    std::vector<Instance> pending_instances{};  ///< Looks add their surfaces here, before `instances` is built.
    InstanceSet instances{};
    DielectricStack camera_stack{};
    std::vector<SpriteSet> sprites{};
    std::vector<Medium> media{};
    /// Without bounces, the media as each light alone would light them, if the picture has a layer for each.
    std::vector<std::vector<Medium>> media_by_light{};
    Buffer<StreakLimit> streak_limits{};  ///< This is empty if no streak is cut short.

    /// Returns the solids that the surface of a liquid reaches into.
    std::function<std::vector<const CollisionBody*>()> find_walls{};

    bool has_bounces() const { return settings.bounces > 0; }
    /// Without bounces the noise is the same on every frame, so that still objects do not shimmer.
    std::uint32_t noise_seed() const {
        return has_bounces() ? mix_bits(mix_bits(settings.seed) + static_cast<std::uint32_t>(frame.number) + 1) : 0;
    }
    /// True if what the surfaces hide depends on the moment or on the point of the lens.
    bool visibility_varies() const { return !instances.empty() && (shutter.blurs_still_things() || instances.moves()); }
    /// Returns the width of a pixel at a point.
    double pixel_width_at(const Vec3& point) const {
        return length(point - shutter.centre().position) / shutter.centre().focal_pixels;
    }

    /// Returns the opacity of the disc that casts a sprite's shadow.
    double shadow_opacity(const SpriteSet& set, std::size_t particle) const {
        return min(opacity[particle] * set.coverage(frame, particle), 1.0);
    }

    TimeInterval streak_interval(std::size_t particle) const {
        return streak_limits.empty() ? TimeInterval{} : streak_limits[particle].interval();
    }
    StreakPath streak_of(std::size_t particle) const {
        const Vec3 position = frame.position[particle].as<double>();
        if (shutter.half_shutter() == 0) return {position, {}};
        const Vec3 half_travel = frame.velocity[particle].as<double>() * shutter.half_shutter();
        const TimeInterval interval = streak_interval(particle);
        return {position + half_travel * (interval.from + interval.to - 1), half_travel * interval.length()};
    }
};

/// Visits particles that lie far apart in a frame's columns, prefetching those ahead. Their colours and illumination
/// are prefetched too if a `colored` set is given.
template <class Visit>
void for_each_prefetched(const RenderScene& scene, std::span<const std::uint32_t> particles, const SpriteSet* colored,
                         Visit visit) {
    constexpr std::size_t lead = 16;
    const auto fetch = [](const Vec3f& vector) {
        prefetch_bytes(&vector.x, 1);
        prefetch_bytes(&vector.z, 1);  // One vector in eight lies across two cache lines.
    };
    for (std::size_t i = 0; i < particles.size(); ++i) {
        const std::uint32_t ahead = particles[min(i + lead, particles.size() - 1)];
        fetch(scene.frame.position[ahead]);
        if (!scene.frame.velocity.empty()) fetch(scene.frame.velocity[ahead]);
        if (scene.radius.varies()) prefetch_bytes(&scene.radius[ahead], 1);
        if (scene.opacity.varies()) prefetch_bytes(&scene.opacity[ahead], 1);
        if (colored != nullptr && scene.color.varies()) fetch(scene.color[ahead]);
        if (colored != nullptr && !colored->illumination.empty()) fetch(colored->illumination[0][ahead]);
        if (!scene.streak_limits.empty()) prefetch_bytes(&scene.streak_limits[ahead], 1);
        visit(particles[i]);
    }
}

/// Returns one of `count` rays that spread over a pixel's filter, the shutter interval and the lens.
TimedRay generate_camera_ray(const CameraShutter& shutter, int x, int y, int count, PixelSampler& sampler);

}  // namespace mote
