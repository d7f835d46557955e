#pragma once

#include <cstdint>
#include <vector>

#include "core/shapes/shape.hpp"

namespace mote {

/// The points ((i + ½)·spacing, …) inside a scaled solid, x fastest, held as runs along x.
class FillLattice {
public:
    FillLattice() = default;
    FillLattice(const SolidShape& solid, const Vec3& scale, double spacing);

    /// Returns how many points the constructor would have to test.
    static double candidates(const SolidShape& solid, const Vec3& scale, double spacing);

    std::uint64_t size() const { return size_; }
    /// Returns a point in the solid's own, unscaled coordinates.
    Vec3 point(std::uint64_t index) const;
    /// Returns the spacing in the solid's unscaled coordinates.
    const Vec3& pitch() const { return pitch_; }

private:
    /// A row of consecutive lattice points along x, all inside the solid.
    struct Run {
        std::uint64_t first_index;
        Vec3i first_cell;
    };

    Vec3 centre_of(const Vec3i& cell) const { return (cell.as<double>() + Vec3::all(0.5)) * pitch_; }

    Vec3 pitch_{};
    std::vector<Run> runs_;
    std::uint64_t size_ = 0;
};

}  // namespace mote
