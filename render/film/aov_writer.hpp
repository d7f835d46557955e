#pragma once

#include <array>

#include "core/grids/image.hpp"
#include "render/film/tile.hpp"

namespace mote {

/// Writes a tile's depth, motion and normal AOVs. Each pixel takes those of the nearest object at its centre,
/// unfiltered.
class AovWriter {
public:
    /// One object's AOV values at a pixel.
    struct AovSample {
        float depth;
        Image::MotionVector motion;
        Vec3f normal;
    };

    AovWriter(Image& image, const Tile& tile) : image_(image), tile_(tile) { nearest_.fill(empty_depth); }

    void write_if_nearer(int x, int y, const AovSample& aov) {
        float& nearest = nearest_[tile_.index_of(x, y)];
        if (!(aov.depth < nearest)) return;
        nearest = aov.depth;
        const std::size_t index = image_.index_of(x, y);
        if (!image_.depth.empty()) image_.depth[index] = min(image_.depth[index], aov.depth);
        if (!image_.motion.empty()) image_.motion[index] = aov.motion;
        if (!image_.normal.empty()) image_.normal[index] = aov.normal;
    }

    /// Rejects later samples beyond `depth`. Opaque surfaces call this before volumes and sprites write.
    void set_occluder_depth(int x, int y, float depth) { nearest_[tile_.index_of(x, y)] = depth; }

private:
    Image& image_;
    const Tile& tile_;
    std::array<float, Tile::area> nearest_{};
};

}  // namespace mote
