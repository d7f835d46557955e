#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/simd/float4.hpp"
#include "render/film/tile.hpp"

namespace mote {

/// A look's place among a picture's planes. Plane 0 is the whole picture, and no look's.
using LayerIndex = std::uint32_t;

/// What rays found in each pixel of a tile, by depth, so that sprites can be drawn in between.
struct DeepTile {
    /// Some of a pixel's samples, which end on something opaque or, at infinity, on nothing.
    struct SurfaceSample {
        Float4 color;  ///< Their mean.
        float depth;
        float weight;
        LayerIndex layer;
    };

    /// One volume over a range of depths. Those that share a range follow one another.
    struct VolumeSample {
        Float4 color;  ///< As it reaches the camera.
        float near, far;
        float clear;  ///< The transmittance in front of it.
        float alpha;  ///< Of all the volumes in the range, as it reaches the camera.
        LayerIndex layer;
    };

    struct Range {
        std::uint32_t begin = 0;
        std::uint32_t end = 0;
    };

    /// Each pixel's run from near to far. A pixel without solids shows the background.
    std::vector<SurfaceSample> surface_samples;
    std::vector<VolumeSample> volume_samples;
    std::array<Range, Tile::area> surface_ranges, volume_ranges;

    bool is_empty() const { return surface_samples.empty() && volume_samples.empty(); }
    void clear() {
        surface_samples.clear();
        volume_samples.clear();
        surface_ranges.fill({});
        volume_ranges.fill({});
    }
};

}  // namespace mote
