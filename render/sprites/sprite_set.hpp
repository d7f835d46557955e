#pragma once

#include "core/params/varying_codecs.hpp"
#include "core/particles/frame.hpp"
#include "render/film/blend_mode.hpp"
#include "render/film/deep_tile.hpp"

namespace mote {

class BillboardSettings;

/// The blending and lighting settings that points and billboards share.
struct SpriteStyle {
    BlendMode blend = BlendMode::add;
    Animated<double> intensity = 1.0;
    bool lit = false;
    Animated<double> anisotropy;

    void declare(Fields& fields);
};

/// The particles that one look draws as discs or squares.
struct SpriteSet {
    const EmitterSet* emitters;
    LayerIndex layer;
    const SpriteStyle* style;
    const BillboardSettings* billboards;  ///< This is null for discs.
    double shadow_opacity = 1;            ///< Scales the opacity of the disc that casts a sprite's shadow.
    Buffer<Vec3f> illumination{};         ///< If the sprites are lit, the radiance that each would have if white.
};

}  // namespace mote
