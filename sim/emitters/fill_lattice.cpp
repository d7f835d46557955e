#include "sim/emitters/fill_lattice.hpp"

#include <algorithm>
#include <cmath>

namespace mote {
namespace {

/// Returns the first and last cells whose centres lie in the solid's bounds.
Bounds cells_around(const SolidShape& solid, const Vec3& pitch) {
    Bounds cells = solid.bounds();
    for (int axis = 0; axis < 3; ++axis) {
        cells.low[axis] = std::ceil(cells.low[axis] / pitch[axis] - 0.5);
        cells.high[axis] = std::floor(cells.high[axis] / pitch[axis] - 0.5);
    }
    return cells;
}

}  // namespace

double FillLattice::candidates(const SolidShape& solid, const Vec3& scale, double spacing) {
    const Vec3 counts = max(cells_around(solid, Vec3::all(spacing) / scale).size() + Vec3::all(1), Vec3::all(1));
    return counts.x * counts.y * counts.z;
}

FillLattice::FillLattice(const SolidShape& solid, const Vec3& scale, double spacing)
    : pitch_(Vec3::all(spacing) / scale) {
    const Bounds cells = cells_around(solid, pitch_);
    const Vec3i low = cells.low.as<int>();
    const Vec3i high = cells.high.as<int>();
    for (int z = low.z; z <= high.z; ++z) {
        for (int y = low.y; y <= high.y; ++y) {
            bool was_inside = false;
            for (int x = low.x; x <= high.x; ++x) {
                const bool is_inside = solid.contains(centre_of({x, y, z}));
                if (is_inside && !was_inside) runs_.push_back({size_, {x, y, z}});
                size_ += is_inside ? 1 : 0;
                was_inside = is_inside;
            }
        }
    }
}

Vec3 FillLattice::point(std::uint64_t index) const {
    const Run& run = *std::prev(std::ranges::upper_bound(runs_, index, {}, &Run::first_index));
    return centre_of(run.first_cell + Vec3i{static_cast<int>(index - run.first_index), 0, 0});
}

}  // namespace mote
