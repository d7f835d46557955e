#pragma once

#include "render/film/canvas.hpp"
#include "render/sprites/fragment.hpp"

namespace mote {

/// One of some even parts of the shutter and of the lens.
struct Pass {
    int index = 0;
    int count = 1;
};

/// Blends fragments onto a tile, each by its exact coverage through the filter, the shutter and the lens.
class SpritePainter {
public:
    SpritePainter(const Stage& stage, const Tile& tile, Canvas& canvas) : stage_(stage), tile_(tile), canvas_(canvas) {}

    void paint(std::span<const Fragment> fragments, const Pass& pass);

private:
    void paint_one(const Fragment& fragment, const Pass& pass);
    template <class Stamp>
    void for_each_stamp(const Fragment& fragment, const Pass& pass, double fineness, int multiple, Stamp stamp) const;
    void paint_discs(const Fragment& fragment, const Pass& pass, double scale, Float4 source);
    int band_at(std::size_t place, const Vec3& position, const Quad& quad, int bands) const;
    void paint_quad(const Fragment& fragment, const Pass& pass);

    const Stage& stage_;
    const Tile& tile_;
    Canvas& canvas_;
    Footprint<float> coverage_;
    Footprint<Float4> texels_;
};

}  // namespace mote
