#pragma once

#include "core/frame.hpp"
#include "core/params/varying.hpp"
#include "render/film/blend.hpp"
#include "render/film/deep_tile.hpp"

namespace mote {

class Billboards;

/// What points and billboards share.
struct SpriteStyle {
    Blend blend = Blend::add;
    Animated<double> intensity = 1.0;
    bool lit = false;
    Animated<double> anisotropy;

    void declare(Fields& fields);
};

/// The particles that one look draws as discs or squares.
struct SpriteSet {
    const EmitterSet* emitters;
    Plane plane;
    const SpriteStyle* style;
    const Billboards* billboards;  ///< Null for discs.
    double shadow_opacity = 1;     ///< Of the disc that shadows as one of them does.
    Buffer<Vec3f> light{};         ///< If they are lit: each one's radiance, were it white.
};

}  // namespace mote
