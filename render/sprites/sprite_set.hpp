#pragma once

#include "core/params/varying_codecs.hpp"
#include "core/particles/frame.hpp"
#include "render/film/blend_mode.hpp"
#include "render/film/deep_tile.hpp"

namespace mote {

class BillboardSettings;

/// What points and billboards share.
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
    const BillboardSettings* billboards;  ///< Null for discs.
    double shadow_opacity = 1;            ///< Of the disc that shadows as one of them does.
    Buffer<Vec3f> illumination{};         ///< If they are lit: each one's radiance, were it white.
};

}  // namespace mote
