#pragma once

#include "core/simd/float8.hpp"
#include "core/simd/kernel.hpp"
#include "sim/gas/tiles/tile_grid.hpp"

namespace mote {

/// A row is the eight cells of a tile along Z. It is named by the index of its first cell.
inline Float8 load_row(const TileValues& values, std::size_t row) { return load_packet<Float8>(&values[row]); }

inline void store_row(TileValues& values, std::size_t row, Float8 eight) { store_packet(&values[row], eight); }

template <class Visit>
void for_each_row(Visit visit) {
    for (std::size_t slab = 0; slab < tile_cells; slab += 64) {
#pragma GCC unroll 8
        for (std::size_t row = 0; row < 64; row += 8) visit(slab + row);
    }
}

inline float max_lane(Float8 eight) {
    const Float4 four = max(low_half(eight), high_half(eight));
    return max(max(four[0], four[1]), max(four[2], four[3]));
}

/// Returns the greatest magnitude among a tile's values.
float peak_of(const TileValues& values);

double sum_of_tile(const TileValues& values);

/// Stores a + factor × b.
void add_scaled(const TileValues& a, float factor, const TileValues& b, TileValues& result);

/// One tile of a field with the six that touch it, so that each row can be read with the rows around it.
struct TileRows {
    const TileValues* own;
    std::array<const TileValues*, 6> sides;

    /// `outside` stands for the tiles that are absent.
    TileRows(const TileGrid& grid, const TileField& field, std::size_t tile, const TileValues& outside = zero_tile)
        : own(&field[tile]), sides() {
        for (int side = 0; side < 6; ++side) {
            const std::int32_t other = grid.neighbour(tile, step_across(side));
            sides[side] = other != TileGrid::absent ? &field[other] : &outside;
        }
    }

    Float8 at(std::size_t row) const { return load_row(*own, row); }

    /// Returns the values of the cells that are one step lower along an axis.
    Float8 below(int axis, std::size_t row) const {
        if (axis == 0) return row < 64 ? load_row(*sides[0], row + 448) : at(row - 64);
        if (axis == 1) return row % 64 == 0 ? load_row(*sides[2], row + 56) : at(row - 8);
        return __builtin_shufflevector(load_row(*sides[4], row), at(row), 7, 8, 9, 10, 11, 12, 13, 14);
    }

    Float8 above(int axis, std::size_t row) const {
        if (axis == 0) return row >= 448 ? load_row(*sides[1], row - 448) : at(row + 64);
        if (axis == 1) return row % 64 == 56 ? load_row(*sides[3], row - 56) : at(row + 8);
        return __builtin_shufflevector(at(row), load_row(*sides[5], row), 1, 2, 3, 4, 5, 6, 7, 8);
    }

    Float8 central_difference(int axis, std::size_t row) const { return (above(axis, row) - below(axis, row)) * 0.5F; }
};

using VectorTileRows = std::array<TileRows, 3>;

inline VectorTileRows rows_of(const TileGrid& grid, const VectorTileField& field, std::size_t tile) {
    return {{{grid, field[0], tile}, {grid, field[1], tile}, {grid, field[2], tile}}};
}

}  // namespace mote
