#pragma once

#include <cstdint>
#include <span>

#include "core/math/vec3.hpp"

namespace mote {

/// A position to sort by, and the index of the item that it stands for.
struct IndexedPoint {
    Vec3f position;
    std::uint32_t index;
};

/// How a median split runs: `plain` on one thread, or `shared` among all. The two give different orders, and
/// checkpoints number a collider's faces by the `plain` one.
enum class SplitMethod { plain, shared };

/// Reorders points by median splits, so that each aligned run of 8, 64, 512… is compact in space.
/// The result does not depend on the number of threads.
void sort_spatially(std::span<IndexedPoint> points, SplitMethod split_method);

}  // namespace mote
