#pragma once

#include <memory>
#include <span>

#include "render/looks/look.hpp"
#include "render/sampler.hpp"

namespace mote {

/// Draws the opaque things of a frame: the nearest hit of each sample, lit directly.
class Tracer {
public:
    Tracer(std::span<const Prop> props, std::span<const std::shared_ptr<const Light>> lights, const Exposure& exposure,
           int samples)
        : props_(props), lights_(lights), exposure_(exposure), samples_(samples) {}

    /// Fills the tile's colour, alpha and depth, and its sample depths if it keeps them.
    void draw(Tile& tile) const;

private:
    struct Seen {
        const Prop* prop = nullptr;
        Intersection hit;
    };

    void draw_pixel(Tile& tile, int x, int y) const;
    float depth_at_centre(int x, int y) const;
    Seen look_along(const TimedRay& ray) const;
    Vec3 shade(const TimedRay& ray, const Seen& seen, const Material& material, PixelSampler& sampler) const;

    std::span<const Prop> props_;
    std::span<const std::shared_ptr<const Light>> lights_;
    const Exposure& exposure_;
    int samples_;
};

}  // namespace mote
