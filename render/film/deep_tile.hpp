#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/float4.hpp"
#include "render/film/tile.hpp"

namespace mote {

/// A look's place among a picture's planes. Plane 0 is the whole picture, and no look's.
using Plane = std::uint32_t;

/// What rays found in each pixel of a tile, by depth, so that sprites can be drawn in between.
struct DeepTile {
    /// Some of a pixel's samples, which end on something opaque or, at infinity, on nothing.
    struct Solid {
        Float4 color;  ///< Their mean.
        float depth;
        float weight;
        Plane plane;
    };

    /// One volume over a range of depths. Those that share a range follow one another.
    struct Slab {
        Float4 color;  ///< As it reaches the camera.
        float near, far;
        float clear;  ///< The transmittance in front of it.
        float alpha;  ///< Of all the volumes in the range, as it reaches the camera.
        Plane plane;
    };

    struct Range {
        std::uint32_t begin = 0;
        std::uint32_t end = 0;
    };

    /// Each pixel's run from near to far. A pixel without solids shows the background.
    std::vector<Solid> solids;
    std::vector<Slab> slabs;
    std::array<Range, Tile::area> solid_ranges, slab_ranges;

    bool is_empty() const { return solids.empty() && slabs.empty(); }
    void clear() {
        solids.clear();
        slabs.clear();
        solid_ranges.fill({});
        slab_ranges.fill({});
    }
};

}  // namespace mote
