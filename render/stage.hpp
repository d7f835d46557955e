#pragma once

#include <vector>

#include "core/frame.hpp"
#include "core/prefetch.hpp"
#include "render/camera.hpp"
#include "render/lights/lighting.hpp"
#include "render/sampler.hpp"
#include "render/scattered_column.hpp"
#include "render/sprites/sprite_set.hpp"
#include "render/surfaces/props.hpp"
#include "render/volumes/medium.hpp"

namespace mote {

struct RenderSettings {
    int samples = 16;
    Color background = Color::grey(0);
    int bounces = 0;
    int shadow_resolution = 256;

    void declare(Fields& fields);
};

/// All that one frame shows.
struct Stage {
    const Frame& frame;
    const Exposure& exposure;
    const RenderSettings& settings;
    Layers layers;

    ScatteredColumn<float> radius{frame.radius}, opacity{frame.opacity};
    ScatteredColumn<Vec3f> color{frame.color};
    Lighting lighting{};
    Props props{};
    std::vector<SpriteSet> sprites{};
    std::vector<Medium> media{};

    /// How far a particle moves in half the shutter.
    Vec3 half_travel(std::size_t particle) const {
        return exposure.half_shutter() > 0 ? frame.velocity[particle].as<double>() * exposure.half_shutter() : Vec3{};
    }
    Float4 background() const { return with_alpha(settings.background.rgb.as<float>(), 0); }
};

/// Visits particles that lie far apart in a frame's columns, without waiting for memory at each. Their colours are
/// fetched too if a `colored` set is given.
template <class Visit>
void for_each_prefetched(const Stage& stage, std::span<const std::uint32_t> particles, const SpriteSet* colored,
                         Visit visit) {
    constexpr std::size_t lead = 16;
    const auto fetch = [](const Vec3f& vector) {
        prefetch_bytes(&vector.x, 1);
        prefetch_bytes(&vector.z, 1);  // One in eight lies across two cache lines.
    };
    for (std::size_t i = 0; i < particles.size(); ++i) {
        const std::uint32_t ahead = particles[lesser(i + lead, particles.size() - 1)];
        fetch(stage.frame.position[ahead]);
        if (!stage.frame.velocity.empty()) fetch(stage.frame.velocity[ahead]);
        if (stage.radius.varies()) prefetch_bytes(&stage.radius[ahead], 1);
        if (stage.opacity.varies()) prefetch_bytes(&stage.opacity[ahead], 1);
        if (colored != nullptr && stage.color.varies()) fetch(stage.color[ahead]);
        if (colored != nullptr && !colored->light.empty()) fetch(colored->light[ahead]);
        visit(particles[i]);
    }
}

/// One of `count` rays that spread over a pixel's filter, the shutter and the lens.
TimedRay camera_ray(const Exposure& exposure, int x, int y, int count, PixelSampler& sampler);

}  // namespace mote
