#pragma once

#include <vector>

#include "core/frame.hpp"
#include "render/camera.hpp"
#include "render/lights/lighting.hpp"
#include "render/sampler.hpp"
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

/// One of `count` rays that spread over a pixel's filter, the shutter and the lens.
TimedRay camera_ray(const Exposure& exposure, int x, int y, int count, PixelSampler& sampler);

}  // namespace mote
