#pragma once

#include <vector>

#include "core/geometry/triangle.hpp"
#include "core/simd/lanes.hpp"

namespace mote {

/// Kernels take this many contacts at once. Entries beyond those in use are solved too, to no effect.
inline constexpr std::size_t contact_batch_size = 16;
using BatchNumbers = std::array<double, contact_batch_size>;
using BatchVectors = Vec3Array<BatchNumbers>;

/// A vector for each corner of each face of a batch.
struct BatchCorners {
    BatchVectors a, b, c;

    Corners operator[](std::size_t i) const { return {a[i], b[i], c[i]}; }
    void set(std::size_t i, const Corners& corners) {
        a.set(i, corners[0]);
        b.set(i, corners[1]);
        c.set(i, corners[2]);
    }
};

/// Fills the entries of a batch from each item, and gives each its result.
template <class Item, class Fill, class Solve, class Take>
void in_batches(const std::vector<Item>& items, Fill fill, Solve solve, Take take) {
    for (std::size_t first = 0; first < items.size(); first += contact_batch_size) {
        const std::size_t count = min(items.size() - first, contact_batch_size);
        for (std::size_t i = 0; i < count; ++i) fill(items[first + i], i);
        solve();
        for (std::size_t i = 0; i < count; ++i) take(items[first + i], i);
    }
}

}  // namespace mote
