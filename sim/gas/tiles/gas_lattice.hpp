#pragma once

#include <optional>

#include "core/geometry/pose.hpp"
#include "sim/gas/tiles/tile_grid.hpp"

namespace mote {

/// A box of cells, without those at `high`.
struct CellBox {
    Vec3i low, high;

    bool contains(const Vec3i& cell) const { return min_component(cell - low) >= 0 && min_component(high - cell) > 0; }
    bool is_empty() const { return min_component(high - low) <= 0; }
    double tile_count() const;
    std::vector<TileKey> tiles() const;
};

/// Where a gas's cells lie in the world. In its coordinates, cell (i, j, k) reaches from (i, j, k) to (i + 1, j + 1,
/// k + 1). The solver holds velocities in metres a second, along these axes.
struct GasLattice {
    Pose pose;
    std::optional<CellBox> domain{};
    std::array<bool, 6> is_open{};  ///< For each side of the domain.

    double voxel_size() const { return pose.scale.x; }
    Vec3 centre_of(const Vec3i& cell) const { return pose.to_world(cell.as<double>() + Vec3::all(0.5)); }
    Bounds world_bounds(const Vec3i& origin, double margin) const {
        return pose.to_world(Bounds{origin.as<double>(), origin.as<double>() + Vec3::all(tile_side)}.padded(margin));
    }

    /// Takes a box in the world to one that holds it, in the lattice's coordinates.
    Bounds to_lattice(const Bounds& world) const;

    /// Returns the cells of the domain that a box in the lattice's coordinates touches. Throws Error if they are too
    /// far from the origin.
    CellBox cells_in(const Bounds& box) const;

    /// Returns the coordinate of a closed side of the domain, if there is one.
    std::optional<int> wall_at(int side) const {
        if (!domain || is_open[side]) return std::nullopt;
        return (side % 2 == 0 ? domain->low : domain->high)[side / 2];
    }

    /// Returns the cells that a gas with a domain stores. An open upper side needs one more layer, for its faces.
    CellBox stored_cells() const;
};

}  // namespace mote
