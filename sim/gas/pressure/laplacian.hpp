#pragma once

#include "sim/gas/tiles/tile_rows.hpp"
#include "sim/gas/walls/cell_pattern.hpp"

namespace mote {

/// The rows of the pressure equation's matrix for one tile, on any level of the multigrid hierarchy. A cell's row is
/// `diagonal` × its own value − the sum of `weights` × its neighbours' values.
struct TileLaplacian {
    std::array<TileValues, 6> weights;
    TileValues outlets;  ///< The part of the diagonal that comes from faces where the pressure is 0.
    TileValues diagonal;
    TileValues inverse;  ///< The inverse of the diagonal, or 0 for a cell that has no equation.
    std::size_t unknowns;
    bool is_plain;  ///< True if all the weights are 1.

    void set_from(const CellPattern& pattern);

    /// Merges each 2³ cells of eight tiles into one, whose faces have the mean of their weights. Thin walls so weaken
    /// the coarse faces that they lie on. A child is null if it is absent.
    void set_from(const std::array<const TileLaplacian*, 8>& children);

    /// Calls `use(row, product, inverse)` for each row of the tile, with the matrix times `values`.
    template <class Use>
    void for_each_product(const TileRows& values, Use use) const {
        if (is_plain) {
            return for_each_row([&](std::size_t row) {
                const auto pair = [&](int axis) { return values.below(axis, row) + values.above(axis, row); };
                use(row, values.at(row) * 6.0F - (pair(0) + pair(1) + pair(2)), broadcast(1.0F / 6));
            });
        }
        for_each_row([&](std::size_t row) {
            const auto pair = [&](int axis) {
                const std::size_t side = 2 * static_cast<std::size_t>(axis);
                return values.below(axis, row) * load_row(weights[side], row) +
                       values.above(axis, row) * load_row(weights[side + 1], row);
            };
            use(row, values.at(row) * load_row(diagonal, row) - (pair(0) + pair(1) + pair(2)), load_row(inverse, row));
        });
    }

private:
    void complete();
};

/// Returns where the coarse cells of one of a tile's eight children begin.
constexpr std::size_t octant_offset(std::size_t child) { return (child / 4 * 64 + child / 2 % 2 * 8 + child % 2) * 4; }

}  // namespace mote
