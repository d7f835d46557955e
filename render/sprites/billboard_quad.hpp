#pragma once

#include "render/sprites/mip_map.hpp"
#include "render/sprites/screen_disc.hpp"

namespace mote {

/// One billboard, as the camera sees it.
struct BillboardQuad {
    /// The vectors from the centre to the right and bottom edges, on screen with y down, in units of `reach`.
    Vec3 right, down;
    double reach;         ///< The radius of a disc that holds the quad, in metres.
    double depth_extent;  ///< How far the quad extends in depth from its centre, in metres.
    Vec3 normal;          ///< The normal is set only if the quad is tilted.

    /// The texture, and a flipbook's next frame with its crossfade weight.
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

/// Adds `weight` × the quad's filtered texels to `texels`. `disc`, its bounding disc, gives its position, size and
/// blur.
void splat_quad(const Tile& tile, const BillboardQuad& quad, const ScreenDisc& disc, float weight,
                SplatBuffer<Float4>& texels);

}  // namespace mote
