#pragma once

#include <cstdint>
#include <span>

#include "core/vec3.hpp"

namespace mote {

struct IndexedPoint {
    Vec3f position;
    std::uint32_t index;
};

/// Reorders points by median splits, so that each aligned run of 8, 64, 512… is compact in space.
/// The result does not depend on the number of threads.
void order_spatially(std::span<IndexedPoint> points);

}  // namespace mote
