#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/simd/float4.hpp"
#include "render/film/tile.hpp"

namespace mote {

/// The index of a look's colour layer. Layer 0 is the whole image, and belongs to no look.
using LayerIndex = std::uint32_t;

/// A tile of a deep image: each pixel's surface and volume samples by depth, so that sprites can be composited between
/// them.
struct DeepTile {
    /// A group of a pixel's camera rays that end on one opaque surface or, at infinity, on nothing. `weight` counts
    /// them.
    struct SurfaceSample {
        Float4 color;  ///< The mean colour of the rays.
        float depth;
        float weight;
        LayerIndex layer;
    };

    /// One medium's contribution over a range of depths. Samples that share a range are adjacent in the list.
    struct VolumeSample {
        Float4 color;  ///< The colour, already attenuated on its way to the camera.
        float near, far;
        float clear;  ///< The transmittance from the camera to `near`.
        float alpha;  ///< The alpha of all the media in the range, attenuated as `color` is.
        LayerIndex layer;
    };

    /// The indices of one pixel's samples.
    struct Range {
        std::uint32_t begin = 0;
        std::uint32_t end = 0;
    };

    /// Each pixel's samples run from near to far. A pixel without surface samples shows the background.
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
