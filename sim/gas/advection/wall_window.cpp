#include "sim/gas/advection/wall_window.hpp"

#include <algorithm>

namespace mote {

/// Sets each bit for which one is set from `below` cells lower to `above` cells higher.
WallWindow::Rows WallWindow::dilated(const Rows& rows, const Vec3i& below, const Vec3i& above) {
    constexpr int side = TileWindow::side;
    Rows along_z{};
    Rows along_y{};
    Rows along_x{};
    for (int x = 0; x < side; ++x) {
        for (int shift = -below.z; shift <= above.z; ++shift) {
            for (int y = 0; y < side; ++y) along_z[x][y] |= rows[x][y] << max(-shift, 0) >> max(shift, 0);
        }
        for (int shift = -below.y; shift <= above.y; ++shift) {
            for (int y = max(0, -shift); y < min(side, side - shift); ++y) along_y[x][y] |= along_z[x][y + shift];
        }
    }
    for (int x = 0; x < side; ++x) {
        for (int other = max(0, x - below.x); other <= min(side - 1, x + above.x); ++other) {
            for (int y = 0; y < side; ++y) along_x[x][y] |= along_y[other][y];
        }
    }
    return along_x;
}

std::optional<WallWindow> WallWindow::around(const GasGeometry& geometry, std::size_t tile) {
    std::optional<WallWindow> window;
    for_each_cell({}, Vec3i::all(2), [&](const Vec3i& slot) {
        const std::int32_t other = geometry.grid().neighbour(tile, slot - Vec3i::all(1));
        if (other == TileGrid::absent || !geometry.pattern(other).has_obstacle) return;
        if (!window) window.emplace();
        const Vec3i first = slot * tile_side;
        for (int axis = 0; axis < 3; ++axis) {
            for (int row = 0; row < tile_side * tile_side; ++row)
                window->walls_[axis][first.x + row / tile_side][first.y + row % tile_side] |=
                    std::uint32_t{geometry.pattern(other).wall_rows[axis][row]} << first.z;
        }
    });
    if (!window) return window;
    window->add_domain_walls(geometry.lattice(), geometry.grid().origin(tile));
    for (int axis = 0; axis < 3; ++axis) {
        const Rows own = dilated(window->walls_[axis], step_along(axis, -1), Vec3i::all(3));
        for (int x = 0; x < TileWindow::side; ++x) {
            for (int y = 0; y < TileWindow::side; ++y) window->blocked_stencils_[x][y] |= own[x][y];
        }
    }
    return window;
}

// Without them, a lookup could get round the edge of an obstacle that ends on the domain's side.
void WallWindow::add_domain_walls(const GasLattice& lattice, const Vec3i& origin) {
    constexpr int last = TileWindow::side - 1;
    for (int side = 0; side < 6; ++side) {
        const int axis = side / 2;
        const int wall = lattice.wall_at(side).value_or(origin[axis] - 2 * tile_side) - origin[axis] + tile_side;
        if (wall < 0 || wall > last) continue;
        const Vec3i low{axis == 0 ? wall : 0, axis == 1 ? wall : 0, 0};
        const Vec3i high{axis == 0 ? wall : last, axis == 1 ? wall : last, 0};
        for_each_cell(low, high, [&](const Vec3i& row) { walls_[axis][row.x][row.y] |= axis == 2 ? 1U << wall : ~0U; });
    }
}

/// Follows a line from cell to cell, and slides along any wall that it meets.
void WallWindow::walk(const Vec3f& from, Vec3f& to, Vec3i& cell) const {
    const Vec3f direction = to - from;
    while (to.as<int>() != cell) {
        int axis = -1;
        float soonest = 0;
        for (int other = 0; other < 3; ++other) {
            if (static_cast<int>(to[other]) == cell[other]) continue;
            const float crossing =
                (static_cast<float>(cell[other] + (direction[other] > 0 ? 1 : 0)) - from[other]) / direction[other];
            if (axis >= 0 && crossing >= soonest) continue;
            axis = other;
            soonest = crossing;
        }
        const int step = direction[axis] > 0 ? 1 : -1;
        if (is_wall(axis, cell + step_along(axis, max(step, 0)))) {
            to[axis] = static_cast<float>(cell[axis]) + (step > 0 ? 0.999F : 0.001F);
        } else {
            cell[axis] += step;
        }
    }
}

WallWindow::GuardedLookup WallWindow::make_lookup(int face_axis, const Vec3f& point, const Vec3i& cell) const {
    // Corner k lies toward the point along each axis whose bit it has. Both of a cell's own faces can always be
    // reached.
    GuardedLookup lookup{0, {TileWindow::index_of(cell)}, {1}};
    std::array<Vec3i, 8> corners{cell};
    std::array<bool, 8> is_reached{true};
    Vec3i steps{};
    for (int axis = 0; axis < 3; ++axis) {
        const float offset = point[axis] - static_cast<float>(cell[axis]) - (axis == face_axis ? 0.0F : 0.5F);
        steps[axis] = offset < 0 ? -1 : 1;
        for (int k = 0, bit = 1 << axis; k < bit; ++k) {
            corners[bit + k] = corners[k] + step_along(axis, axis == face_axis ? 0 : steps[axis]);
            lookup.places[bit + k] = lookup.places[k] + TileWindow::index_of(step_along(axis, steps[axis]));
            lookup.weights[bit + k] = lookup.weights[k] * std::abs(offset);
            lookup.weights[k] -= lookup.weights[bit + k];
        }
    }
    float total = lookup.weights[0];
    for (int k = 1; k < 8; ++k) {
        for (int axis = 0; axis < 3 && !is_reached[k]; ++axis) {
            const int previous = k & ~(1 << axis);
            is_reached[k] =
                is_reached[previous] && (axis == face_axis || !is_wall(axis, corners[steps[axis] > 0 ? k : previous]));
        }
        lookup.weights[k] = is_reached[k] ? lookup.weights[k] : 0;
        total += lookup.weights[k];
    }
    for (float& weight : lookup.weights) weight *= 1 / total;
    return lookup;
}

void WallWindow::guard(int face_axis, int reach, TileVectors& places, std::vector<GuardedLookup>& guarded) const {
    guarded.clear();
    // A place counts from the first value, which lies this far into the first cell.
    const Vec3f offset = Vec3f::all(0.5F) - step_along(face_axis).as<float>() * 0.5F;
    const Rows is_near = dilated(blocked_stencils_, Vec3i::all(reach - 1), Vec3i::all(reach - 3));
    for (std::size_t index = 0; index < tile_cells; ++index) {
        Vec3i cell = SparseGrid::voxel_of(index) + Vec3i::all(tile_side);
        if ((is_near[cell.x][cell.y] >> cell.z & 1U) == 0) continue;
        Vec3f point = Vec3f{places[0][index], places[1][index], places[2][index]} + offset;
        walk(cell.as<float>() + offset, point, cell);
        const Vec3f place = point - offset;
        for (int axis = 0; axis < 3; ++axis) places[axis][index] = place[axis];
        const Vec3i first = place.as<int>() - Vec3i::all(1);
        if ((blocked_stencils_[first.x][first.y] >> first.z & 1U) != 0)
            guarded.emplace_back(make_lookup(face_axis, point, cell)).index = index;
    }
}

}  // namespace mote
