#include "sim/gas/tiles/gas_lattice.hpp"

#include "core/error.hpp"

namespace mote {

double CellBox::tile_count() const {
    const Vec3 size = (tile_of(high - Vec3i::all(1)) - tile_of(low) + Vec3i::all(1)).as<double>();
    return is_empty() ? 0 : size.x * size.y * size.z;
}

std::vector<TileKey> CellBox::tiles() const {
    std::vector<TileKey> keys;
    if (!is_empty())
        for_each_cell(tile_of(low), tile_of(high - Vec3i::all(1)),
                      [&](const Vec3i& tile) { keys.push_back(key_of(tile)); });
    return keys;
}

Bounds GasLattice::to_lattice(const Bounds& world) const {
    const Vec3 half = world.size() / (2 * voxel_size());
    return Bounds::around(pose.to_local(world.centre()), pose.inverse_rotate_half_size(half));
}

CellBox GasLattice::cells_in(const Bounds& box) const {
    Bounds inside = box;
    if (domain) inside = {max(box.low, domain->low.as<double>()), min(box.high, domain->high.as<double>())};
    if (!(min_component(inside.size()) >= 0)) return {};
    const double farthest = max_component(max(abs(inside.low), abs(inside.high)));
    if (farthest > max_cell_coordinate)
        throw Error(
            "it reaches {:.3g} m from the origin, which is more than {:.0f} million voxels; raise its 'voxel_size'",
            farthest * voxel_size(), max_cell_coordinate / 1e6);
    CellBox cells{};
    for (int axis = 0; axis < 3; ++axis) {
        cells.low[axis] = static_cast<int>(std::floor(inside.low[axis]));
        cells.high[axis] = static_cast<int>(std::ceil(inside.high[axis]));
    }
    return cells;
}

CellBox GasLattice::stored_cells() const {
    CellBox cells = *domain;
    for (int axis = 0; axis < 3; ++axis) cells.high[axis] += is_open[2 * axis + 1] ? 1 : 0;
    return cells;
}

}  // namespace mote
