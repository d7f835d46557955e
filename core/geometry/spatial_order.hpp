#pragma once

#include <cstdint>
#include <span>

#include "core/math/vec3.hpp"

namespace mote {

struct IndexedPoint {
    Vec3f position;
    std::uint32_t index;
};

/// The two give different orders. Checkpoints name an obstacle's faces by the `plain` one, whose first splits
/// each take one thread.
enum class SplitMethod { plain, shared };

/// Reorders points by median splits, so that each aligned run of 8, 64, 512… is compact in space.
/// The result does not depend on the number of threads.
void sort_spatially(std::span<IndexedPoint> points, SplitMethod split_method);

}  // namespace mote
