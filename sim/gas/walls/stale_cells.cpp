#include "sim/gas/walls/stale_cells.hpp"

#include <atomic>

namespace mote {
namespace {

/// Returns false if the cell has no valid neighbour yet.
bool refill_cell(const GasGeometry& geometry, std::span<const CellMask> stale, std::size_t tile, std::size_t index,
                 std::span<TileField* const> fields) {
    std::array<TileGrid::Cell, 6> donors{};
    std::size_t count = 0;
    for (int side = 0; side < 6; ++side) {
        if (geometry.pattern(tile).faces[side][index] != FaceKind::inner) continue;
        const TileGrid::Cell other = geometry.grid().cell_near(tile, SparseGrid::voxel_of(index) + step_across(side));
        if (!stale[other.tile][other.index]) donors[count++] = other;
    }
    for (TileField* const field : fields) {
        if (count == 0 || field->empty()) continue;
        float total = 0;
        for (const TileGrid::Cell& donor : std::span(donors).first(count)) total += (*field)[donor.tile][donor.index];
        (*field)[tile][index] = total / static_cast<float>(count);
    }
    return count > 0;
}

}  // namespace

void refill_stale_cells(const GasGeometry& geometry, std::vector<CellMask> stale, std::span<TileField* const> fields) {
    for (std::atomic<bool> has_progress = !stale.empty(); has_progress.exchange(false);) {
        std::vector<CellMask> left = stale;
        geometry.grid().for_each([&](std::size_t tile) {
            for (std::size_t i = 0, count = stale[tile].any() ? tile_cells : 0; i < count; ++i) {
                if (stale[tile][i] && refill_cell(geometry, stale, tile, i, fields)) left[tile].reset(i);
            }
            if (left[tile] != stale[tile]) has_progress = true;
        });
        stale = std::move(left);
    }
}

}  // namespace mote
