#include "sim/gas/pressure/laplacian.hpp"

namespace mote {
namespace {

/// Stores a quarter of the sum over each 2³ fine cells, or over the four of them on one `side`.
void coarsen(const TileValues& fine, std::optional<int> side, float* coarse) {
    std::array<std::size_t, 8> offsets{};
    std::size_t count = 0;
    for_each_cell({}, Vec3i::all(1), [&](const Vec3i& corner) {
        if (!side || corner[*side / 2] == *side % 2) offsets[count++] = SparseGrid::index_of(corner);
    });
    for_each_cell({}, Vec3i::all(tile_side / 2 - 1), [&](const Vec3i& cell) {
        float total = 0;
        for (std::size_t i = 0; i < count; ++i) total += fine[SparseGrid::index_of(cell * 2) + offsets[i]];
        coarse[SparseGrid::index_of(cell)] = total / 4;
    });
}

}  // namespace

void TileLaplacian::set_from(const CellPattern& pattern) {
    outlets = zero_tile;
    for (std::size_t side = 0; side < 6; ++side) {
        for (std::size_t i = 0; i < tile_cells; ++i)
            weights[side][i] = pattern.faces[side][i] == FaceKind::inner ? 1.0F : 0.0F;
        for (std::size_t i = 0; i < tile_cells; ++i)
            outlets[i] += pattern.faces[side][i] == FaceKind::outlet ? 2.0F : 0.0F;
    }
    for (std::size_t i = 0; i < tile_cells; ++i) outlets[i] *= pattern.cells[i] == CellKind::air ? 1.0F : 0.0F;
    complete();
}

void TileLaplacian::set_from(const std::array<const TileLaplacian*, 8>& children) {
    weights.fill(zero_tile);
    outlets = zero_tile;
    for (std::size_t child = 0; child < children.size(); ++child) {
        if (children[child] == nullptr) continue;
        for (int side = 0; side < 6; ++side)
            coarsen(children[child]->weights[side], side, &weights[side][octant_offset(child)]);
        coarsen(children[child]->outlets, std::nullopt, &outlets[octant_offset(child)]);
    }
    complete();
}

void TileLaplacian::complete() {
    diagonal = outlets;
    for (const TileValues& side : weights) {
        for (std::size_t i = 0; i < tile_cells; ++i) diagonal[i] += side[i];
    }
    unknowns = 0;
    is_plain = true;
    for (std::size_t i = 0; i < tile_cells; ++i) {
        inverse[i] = diagonal[i] > 0 ? 1 / diagonal[i] : 0;
        unknowns += diagonal[i] > 0 ? 1 : 0;
        is_plain = is_plain && diagonal[i] == 6 && outlets[i] == 0;
    }
}

}  // namespace mote
