#include "sim/gas/viscosity.hpp"

#include "core/error.hpp"
#include "sim/gas/advection/wall_window.hpp"
#include "sim/gas/tiles/tile_rows.hpp"

namespace mote {
namespace {

MOTE_KERNEL void laplacian_of(const TileWindow& window, TileValues& result) {
    for_each_row([&](std::size_t row) {
        const auto at = [&](const Vec3i& offset) {
            Float8 eight;
            std::memcpy(
                &eight,
                window.data() + TileWindow::index_of(SparseGrid::voxel_of(row) + Vec3i::all(tile_side) + offset),
                sizeof eight);
            return eight;
        };
        const auto pair = [&](int axis) { return at(step_along(axis, -1)) + at(step_along(axis)); };
        store_row(result, row, pair(0) + pair(1) + pair(2) - at({}) * 6.0F);
    });
}

/// Takes back what has diffused through the walls that lie along the flow.
void let_slip(const WallWindow& walls, const TileWindow& window, int face_axis, TileValues& laplacian) {
    for (std::size_t i = 0; i < tile_cells; ++i) {
        const Vec3i cell = SparseGrid::voxel_of(i) + Vec3i::all(tile_side);
        for (int side = 0; side < 6; ++side) {
            const Vec3i upper = cell + step_along(side / 2, side % 2);
            if (side / 2 != face_axis &&
                (walls.is_wall(side / 2, upper) || walls.is_wall(side / 2, upper - step_along(face_axis))))
                laplacian[i] -= window.at(cell + step_across(side)) - window.at(cell);
        }
    }
}

/// Replaces the stage before the last with the next. `growth` is the recurrence's (2j − 1) / j.
MOTE_KERNEL void take_stage(const std::array<FaceKind, tile_cells>& faces, const TileValues& last,
                            const TileValues& laplacian, float step, float growth, TileValues& earlier) {
    MOTE_IVDEP
    for (std::size_t i = 0; i < tile_cells; ++i) {
        const float is_free = faces[i] == FaceKind::inner || faces[i] == FaceKind::outlet ? 1.0F : 0.0F;
        earlier[i] += growth * (last[i] - earlier[i] + step * is_free * laplacian[i]);
    }
}

}  // namespace

void diffuse_velocity(const GasGeometry& geometry, double diffusion, const Vec3f& wind, VectorTileField& velocity,
                      TileField& scratch) {
    // One explicit step is stable up to 1/6, and s stages up to (s² + s) / 2 times that. A margin damps the finest
    // waves.
    constexpr double max_explicit_step = 1.0 / 8;
    constexpr double max_stages = 2000;
    const TileGrid& grid = geometry.grid();
    const double whole = diffusion / square(geometry.lattice().voxel_size());
    const double stages = std::ceil(std::sqrt(2 * whole / max_explicit_step + 0.25) - 0.5);
    if (stages > max_stages)
        throw Error("its 'viscosity' is too high for its 'voxel_size'; lower it, or raise 'time.substeps'");
    for (int axis = 0; axis < 3; ++axis) {
        const TileValues outside = uniform_tile(wind[axis]);
        for (int stage = 1; stage <= stages; ++stage) {
            grid.for_each([&](std::size_t tile) {
                TileWindow& window = TileWindow::of_this_thread();
                window.gather(TileWindow::tiles_around(grid, velocity[axis], tile, outside), geometry.lattice(),
                              grid.origin(tile), axis, 1);
                TileValues laplacian;
                laplacian_of(window, laplacian);
                if (const std::optional<WallWindow> walls = WallWindow::around(geometry, tile))
                    let_slip(*walls, window, axis, laplacian);
                if (stage == 1) scratch[tile] = velocity[axis][tile];
                take_stage(geometry.pattern(tile).lower_faces(axis), velocity[axis][tile], laplacian,
                           static_cast<float>(2 * whole / (stages * stages + stages)),
                           static_cast<float>((2.0 * stage - 1) / stage), scratch[tile]);
            });
            velocity[axis].swap(scratch);
        }
    }
}

}  // namespace mote
