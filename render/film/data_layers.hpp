#pragma once

#include <array>

#include "core/image.hpp"
#include "render/film/tile.hpp"

namespace mote {

/// A tile's depth, motion and normal: those of the nearest thing at each pixel's centre, unfiltered.
class DataLayers {
public:
    struct Seen {
        float depth;
        Image::Motion motion;
        Vec3f normal;
    };

    DataLayers(Image& image, const Tile& tile) : image_(image), tile_(tile) { nearest_.fill(empty_depth); }

    void offer(int x, int y, const Seen& seen) {
        float& nearest = nearest_[tile_.place_of(x, y)];
        if (!(seen.depth < nearest)) return;
        nearest = seen.depth;
        const std::size_t index = image_.index_of(x, y);
        if (!image_.depth.empty()) image_.depth[index] = lesser(image_.depth[index], seen.depth);
        if (!image_.motion.empty()) image_.motion[index] = seen.motion;
        if (!image_.normal.empty()) image_.normal[index] = seen.normal;
    }

    /// For what is opaque, which comes first: nothing beyond this depth shows.
    void hide_beyond(int x, int y, float depth) { nearest_[tile_.place_of(x, y)] = depth; }

private:
    Image& image_;
    const Tile& tile_;
    std::array<float, Tile::area> nearest_{};
};

}  // namespace mote
