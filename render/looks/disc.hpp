#pragma once

#include "render/tile.hpp"

namespace mote {

/// A particle in the picture at one instant, in pixels.
struct Disc {
    double x, y, radius;
    double depth;
};

/// How far beyond its radius a filtered disc reaches, in pixels.
inline constexpr double filter_radius = 1;

/// Adds `light` × the disc's coverage, through a tent filter. At any size the coverage sums to the
/// disc's area and keeps its centre, so that small points neither flicker nor jitter.
void add_disc(Tile& tile, const Disc& disc, const Vec3f& light);

/// Brings the depth layer forward in the pixels that the disc covers, and the one under its centre.
void mark_depth(Tile& tile, const Disc& disc);

}  // namespace mote
