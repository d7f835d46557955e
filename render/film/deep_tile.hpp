#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/simd/float4.hpp"
#include "render/film/tile.hpp"

namespace mote {

/// The index of a look's colour layer. Layer 0 is the whole image, and belongs to no look.
using LayerIndex = std::uint32_t;

/// The index of an emitter, an obstacle or a file's look among `RenderSetup::object_names`.
using ObjectIndex = std::uint32_t;
inline constexpr ObjectIndex no_object = ~0U;
/// Stands for the emitter of whichever of a look's particles is nearest.
inline constexpr ObjectIndex nearest_emitter = no_object - 1;

/// The look and the object that something in the picture belongs to.
struct MatteSource {
    LayerIndex layer = 0;
    ObjectIndex object = no_object;

    friend bool operator==(const MatteSource&, const MatteSource&) = default;
};

/// A tile of a deep image: each pixel's surface and volume samples by depth, so that sprites can be composited between
/// them.
struct DeepTile {
    /// A group of a pixel's camera rays that end on one opaque surface or, at infinity, on nothing. `weight` counts
    /// them.
    struct SurfaceSample {
        Float4 color;  ///< The mean colour of the rays.
        float depth;   ///< This includes the bias.
        float weight;
        MatteSource matte;
        float depth_bias;  ///< See HitDepth.

        float true_depth() const { return depth - depth_bias; }
    };

    /// One medium's contribution over a range of depths. Samples that share a range are adjacent in the list.
    struct VolumeSample {
        Float4 color;  ///< The colour, already attenuated on its way to the camera.
        float near, far;
        float transmittance;  ///< The transmittance from the camera to `near`.
        float alpha;          ///< The alpha of all the media in the range, attenuated as `color` is.
        MatteSource matte;
    };

    /// The indices of one pixel's samples.
    struct Range {
        std::uint32_t begin = 0;
        std::uint32_t end = 0;
    };

    /// Each pixel's samples run from near to far. A pixel without surface samples shows the backdrop.
    std::vector<SurfaceSample> surface_samples;
    std::vector<VolumeSample> volume_samples;
    std::array<Range, Tile::area> surface_ranges, volume_ranges;

    std::span<const SurfaceSample> surfaces_of(std::size_t pixel) const {
        return std::span(surface_samples)
            .subspan(surface_ranges[pixel].begin, surface_ranges[pixel].end - surface_ranges[pixel].begin);
    }

    bool is_empty() const { return surface_samples.empty() && volume_samples.empty(); }
    void clear() {
        surface_samples.clear();
        volume_samples.clear();
        surface_ranges.fill({});
        volume_ranges.fill({});
    }
};

/// Returns the share of a pixel's rays that reach a depth.
inline float unblocked_share(std::span<const DeepTile::SurfaceSample> surfaces, float depth) {
    float reaching = 0;
    float all = 0;
    for (const DeepTile::SurfaceSample& surface : surfaces) {
        reaching += surface.depth >= depth ? surface.weight : 0;
        all += surface.weight;
    }
    return reaching / all;
}

}  // namespace mote
