#pragma once

#include "core/geometry/collision_body.hpp"
#include "core/geometry/spatial_order.hpp"
#include "core/particles/frame.hpp"
#include "core/runtime/buffer.hpp"

namespace mote {

/// A `smooth` metaball of support 2 that stands for a particle of a liquid.
struct FittedBall {
    IndexedPoint point;
    float radius, bias;
};

/// Returns balls whose field reaches 1 where the particles, as cubes of side 2 × radius, fill half of the space.
///
/// In the bulk a ball reaches `support` radii, which averages the particles out. Where a particle has few neighbours
/// its ball is narrower and stronger, so that a sheet, a thread and a lone drop each keep their volume. A particle
/// beside one of the `walls` gets a weaker mirror image in it.
Buffer<FittedBall> fit_liquid_balls(const Frame& frame, std::span<const IndexedPoint> particles, double support,
                                    std::span<const CollisionBody* const> walls);

}  // namespace mote
