#pragma once

#include "render/film/tile_compositor.hpp"
#include "render/sprites/sprite.hpp"

namespace mote {

/// One of `count` equal strata of the shutter interval and of the lens.
struct BlurPass {
    int index = 0;
    int count = 1;
};

/// Splats sprite fragments onto a tile. A fragment's analytic coverage through the tent filter is summed over stamps
/// along its motion path and across the lens, and then blended once. Fragments must come in compositing order.
class SpriteRasterizer {
public:
    SpriteRasterizer(const RenderScene& scene, const Tile& tile, TileCompositor& compositor)
        : scene_(scene), tile_(tile), compositor_(compositor) {}

    void rasterize(std::span<const SpriteFragment> fragments, const BlurPass& pass);

private:
    void rasterize_fragment(const SpriteFragment& fragment, const BlurPass& pass);
    template <class Stamp>
    void for_each_stamp(const SpriteFragment& fragment, const BlurPass& pass, double fineness, int multiple,
                        Stamp stamp) const;
    void rasterize_discs(const SpriteFragment& fragment, const BlurPass& pass, double scale, Float4 source);
    int band_at(std::size_t pixel_index, const Vec3& position, const BillboardQuad& quad, int bands) const;
    void rasterize_quad(const SpriteFragment& fragment, const BlurPass& pass);

    const RenderScene& scene_;
    const Tile& tile_;
    TileCompositor& compositor_;
    SplatBuffer<float> coverage_;
    SplatBuffer<Float4> texels_;
};

}  // namespace mote
