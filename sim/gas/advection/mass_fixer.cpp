#include "sim/gas/advection/mass_fixer.hpp"

#include "sim/gas/tiles/tile_rows.hpp"

namespace mote {
namespace {

/// Adds `scale` × the velocity out of each cell, across either its walls or its other faces.
MOTE_KERNEL void add_outflow(const CellPattern& pattern, const VectorTileRows& velocity, float scale,
                             bool is_through_walls, TileValues& growth) {
    const float at_walls = is_through_walls ? scale : 0;
    const float elsewhere = scale - at_walls;
    for (int side = 0; side < 6; ++side) {
        const int axis = side / 2;
        TileValues outflow;
        for_each_row([&](std::size_t row) {
            store_row(outflow, row, side % 2 == 0 ? -velocity[axis].at(row) : velocity[axis].above(axis, row));
        });
        for (std::size_t i = 0; i < tile_cells; ++i)
            growth[i] += outflow[i] * (pattern.faces[side][i] == FaceKind::wall ? at_walls : elsewhere);
    }
}

/// Multiplies by the share of each cell that stays within a side of the domain, which is at `limit` along the axis.
void keep_within(const TileValues& carrier, float scale, int side, int limit, TileValues& shares) {
    for (std::size_t i = 0; i < tile_cells; ++i) {
        const float beyond = static_cast<float>(SparseGrid::voxel_of(i)[side / 2] - limit) + 0.5F + carrier[i] * scale;
        shares[i] *= std::clamp(0.5F + (side % 2 == 0 ? beyond : -beyond), 0.0F, 1.0F);
    }
}

MOTE_KERNEL double weighted_total(const TileValues& values, const TileValues& weights) {
    Float8 total{};
    for_each_row([&](std::size_t row) { total += load_row(values, row) * load_row(weights, row); });
    return sum(total);
}

/// Stores how far each cell may be corrected, and returns the sum of that.
MOTE_KERNEL double find_slack(const TileRows& values, const std::array<const TileValues*, 3>& carrier, float scale,
                              float peak, TileValues& slack) {
    Float8 total{};
    for_each_row([&](std::size_t row) {
        const Float8 own = values.at(row);
        const auto roughness = [&](int axis) {
            return abs(values.below(axis, row) + values.above(axis, row) - own - own) *
                   min(abs(load_row(*carrier[axis], row)) * scale, broadcast(1.0F));
        };
        const Float8 room = min(roughness(0) + roughness(1) + roughness(2), min(own, max(peak - own, Float8{})));
        store_row(slack, row, room);
        total += room;
    });
    return sum(total);
}

}  // namespace

MassFixer::Budget MassFixer::find_budget(const TileField& before) const {
    const TileGrid& grid = geometry.grid();
    const GasLattice& lattice = geometry.lattice();
    std::vector<Budget> budgets(grid.size());
    grid.for_each([&](std::size_t tile) {
        Budget& own = budgets[tile];
        own.peak = peak_of(before[tile]);
        if (own.peak == 0) return;
        const CellPattern& pattern = geometry.pattern(tile);
        TileValues shares{};
        if (pattern.has_obstacle) add_outflow(pattern, rows_of(grid, velocity, tile), -voxels_per_speed, true, shares);
        if (pattern.has_obstacle) own.through_walls = weighted_total(before[tile], shares);
        shares.fill(1);
        add_outflow(pattern, rows_of(grid, velocity, tile), voxels_per_speed, false, shares);
        for (int side = 0; lattice.domain && side < 6; ++side) {
            const int limit =
                ((side % 2 == 0 ? lattice.domain->low : lattice.domain->high) - grid.origin(tile))[side / 2];
            if (lattice.is_open[side] && limit > -tile_side && limit < 2 * tile_side)
                keep_within(carrier[side / 2][tile], voxels_per_speed, side, limit, shares);
        }
        own.total = weighted_total(before[tile], shares);
    });
    Budget whole;
    for (const Budget& own : budgets)
        whole = {whole.total + own.total, whole.through_walls + own.through_walls, max(whole.peak, own.peak)};
    return whole;
}

void MassFixer::correct(double amount, const Budget& budget, TileField& field, TileField& scratch) const {
    // Rounding alone must not move anything.
    constexpr double least_error = 1e-6;
    constexpr double max_share = 0.5;
    constexpr int max_rounds = 4;
    const TileGrid& grid = geometry.grid();
    for (int round = 0; round < max_rounds && std::abs(amount) > least_error * budget.total; ++round) {
        std::vector<double> slacks(grid.size());
        const double slack = grid.sum([&](std::size_t tile) {
            if (peak_of(field[tile]) == 0) return 0.0;
            return slacks[tile] =
                       find_slack({grid, field, tile}, {&carrier[0][tile], &carrier[1][tile], &carrier[2][tile]},
                                  voxels_per_speed, budget.peak, scratch[tile]);
        });
        if (!(slack > 0)) return;
        const double share = std::clamp(amount / slack, -max_share, max_share);
        grid.for_each([&](std::size_t tile) {
            if (slacks[tile] > 0) add_scaled(field[tile], static_cast<float>(share), scratch[tile], field[tile]);
        });
        amount -= share * slack;
    }
}

}  // namespace mote
