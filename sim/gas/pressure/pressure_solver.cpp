#include "sim/gas/pressure/pressure_solver.hpp"

#include "core/error.hpp"

namespace mote {
namespace {

/// A solve ends with the iteration that changes the velocity by less than this share of its root mean square. The error
/// that is left is about five times smaller, and the next solve removes it.
constexpr double tolerance = 3e-3;
constexpr int max_iterations = 300;

/// Turns a rate of swelling into the right-hand side. Returns the sum of the squared velocities relative to the wind.
MOTE_KERNEL double subtract_divergence(const TileLaplacian& laplacian, const VectorTileRows& velocity, Vec3f wind,
                                       float voxel_size, TileValues& rhs) {
    Float8 energy{};
    for_each_row([&](std::size_t row) {
        const auto outflow = [&](int axis) {
            const Float8 relative = velocity[axis].at(row) - wind[axis];
            energy += relative * relative;
            return velocity[axis].above(axis, row) - velocity[axis].at(row);
        };
        Float8 wanted = load_row(rhs, row) * voxel_size - outflow(0);
        wanted -= outflow(1);
        wanted -= outflow(2);
        store_row(rhs, row, wanted * (load_row(laplacian.inverse, row) > 0 ? broadcast(1.0F) : Float8{}));
    });
    return sum(energy);
}

/// Returns the dot product of the values and their product with the matrix.
MOTE_KERNEL double multiply_by_matrix(const TileLaplacian& laplacian, const TileRows& values, TileValues& result) {
    Float8 total{};
    laplacian.for_each_product(values, [&](std::size_t row, Float8 product, Float8 /*inverse*/) {
        store_row(result, row, product);
        total += product * values.at(row);
    });
    return sum(total);
}

/// Lowers the residual by step × `product`, and stores the multigrid's first sweep for the new one.
MOTE_KERNEL void update_residual(const TileLaplacian& laplacian, float step, const TileValues& product,
                                 TileValues& residual, TileValues& swept) {
    for_each_row([&](std::size_t row) {
        const Float8 next = load_row(residual, row) - load_row(product, row) * step;
        store_row(residual, row, next);
        store_row(swept, row, next * load_row(laplacian.inverse, row) * Multigrid::first_weight);
    });
}

MOTE_KERNEL void apply_gradient(const CellPattern& pattern, const TileRows& pressure, int axis, TileValues& velocity,
                                TileValues& projected) {
    TileValues gradient;
    for_each_row([&](std::size_t row) { store_row(gradient, row, pressure.at(row) - pressure.below(axis, row)); });
    if (!pattern.is_plain) {
        // The pressure is 0 on both sides of a face that is outside, so its number does no harm as a factor.
        for (std::size_t i = 0; i < tile_cells; ++i) gradient[i] *= static_cast<float>(pattern.lower_faces(axis)[i]);
    }
    for_each_row([&](std::size_t row) {
        const Float8 free = load_row(velocity, row) - load_row(gradient, row);
        store_row(velocity, row, free - load_row(gradient, row));
        store_row(projected, row, free);
    });
}

}  // namespace

void PressureSolver::update() {
    if (std::exchange(version_, geometry_.version()) == geometry_.version()) return;
    multigrid_.update(geometry_);
    sealed_regions_.emplace(geometry_);
}

const SealedRegions& PressureSolver::sealed_regions() {
    update();
    return *sealed_regions_;
}

int PressureSolver::solve(const VectorTileField& velocity, const Vec3f& wind, const Workspace& workspace) {
    update();
    const TileGrid& grid = geometry_.grid();
    const auto voxel_size = static_cast<float>(geometry_.lattice().voxel_size());
    const double energy = grid.sum([&](std::size_t tile) {
        workspace.pressure[tile] = zero_tile;
        return subtract_divergence(multigrid_.laplacian(tile), rows_of(grid, velocity, tile), wind, voxel_size,
                                   workspace.residual[tile]);
    });
    if (!std::isfinite(energy)) throw Error("its velocity is no longer finite; weaken its sources and its forces");
    sealed_regions_->remove_means(workspace.residual);
    // A velocity that is within rounding of the wind, or all but 0, needs no pressure.
    const double least_error = square(1e-6 * length(wind) + 1e-12) * static_cast<double>(grid.size() * tile_cells);
    return iterate(workspace, energy, least_error);
}

// The matrix norm of the pressure's error is the sum of the squared errors of the velocity. Each iteration lowers it by
// step × alignment, which so measures the progress in the velocity's own terms.
int PressureSolver::iterate(const Workspace& workspace, double energy, double least_error) {
    const TileGrid& grid = geometry_.grid();
    TileField& residual = workspace.residual;
    TileField& direction = workspace.direction;
    TileField& product = workspace.product;
    grid.for_each([&](std::size_t tile) {
        update_residual(multigrid_.laplacian(tile), 0, zero_tile, residual[tile], product[tile]);
    });
    double alignment = 0;
    double removed = 0;
    for (int iteration = 1; iteration <= max_iterations; ++iteration) {
        const double before = std::exchange(alignment, multigrid_.apply(residual, product, workspace.preconditioned));
        if (!std::isfinite(alignment))
            throw Error("its pressure is no longer finite; weaken its sources and its forces");
        if (alignment <= least_error) return iteration;
        if (iteration == 1) {
            direction.swap(workspace.preconditioned);
        } else {
            const auto kept = static_cast<float>(alignment / before);
            grid.for_each([&](std::size_t tile) {
                add_scaled(workspace.preconditioned[tile], kept, direction[tile], direction[tile]);
            });
        }
        const double curvature = grid.sum([&](std::size_t tile) {
            return multiply_by_matrix(multigrid_.laplacian(tile), {grid, direction, tile}, product[tile]);
        });
        if (!(curvature > 0)) break;
        const auto step = static_cast<float>(alignment / curvature);
        removed += step * alignment;
        const bool is_last = step * alignment <= square(tolerance) * max(energy, removed);
        grid.for_each([&](std::size_t tile) {
            add_scaled(workspace.pressure[tile], step, direction[tile], workspace.pressure[tile]);
            if (!is_last)
                update_residual(multigrid_.laplacian(tile), step, product[tile], residual[tile], product[tile]);
        });
        if (is_last) return iteration;
    }
    throw Error(
        "its pressure solve does not converge; widen the narrowest gaps between its obstacles, or change its "
        "'voxel_size'");
}

void PressureSolver::subtract_gradient(const TileField& pressure, VectorTileField& velocity,
                                       VectorTileField& projected) const {
    const TileGrid& grid = geometry_.grid();
    grid.for_each([&](std::size_t tile) {
        for (int axis = 0; axis < 3; ++axis)
            apply_gradient(geometry_.pattern(tile), {grid, pressure, tile}, axis, velocity[axis][tile],
                           projected[axis][tile]);
    });
}

}  // namespace mote
