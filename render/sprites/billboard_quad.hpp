#pragma once

#include "render/sprites/mip_map.hpp"
#include "render/sprites/screen_disc.hpp"

namespace mote {

/// One billboard, as the camera sees it.
struct BillboardQuad {
    /// From its centre to its right and its bottom edge, on screen with y down, as shares of `reach`.
    Vec3 right, down;
    double reach;         ///< In metres: the radius of a disc that holds it.
    double depth_extent;  ///< How far it reaches in depth from its centre, in metres.
    Vec3 normal;          ///< Only if it leans.

    /// The picture, and the next of a flipbook with its share.
    const MipMap* texture;
    const MipMap* next;
    float crossfade_weight;

    /// What the texture's red, green and blue each turn into, and what multiplies its alpha.
    std::array<Float4, 3> primaries;
    float opacity;

    double area() const { return 4 * std::abs(cross(right, down).z); }
    Float4 colored(Float4 texel) const {
        return max(primaries[0] * texel[0] + primaries[1] * texel[1] + primaries[2] * texel[2], Float4{}) +
               Float4{0, 0, 0, opacity * texel[3]};
    }
    Float4 mean_texel() const { return lerp(texture->mean(), next->mean(), crossfade_weight); }
};

/// Adds `weight` × its texels, placed and blurred as the disc of its reach is.
void splat_quad(const Tile& tile, const BillboardQuad& quad, const ScreenDisc& disc, float weight,
                SplatBuffer<Float4>& texels);

}  // namespace mote
