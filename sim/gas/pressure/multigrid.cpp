#include "sim/gas/pressure/multigrid.hpp"

#include <algorithm>

namespace mote {
namespace {

/// The two weights are the inverse roots of the Chebyshev polynomial over the eigenvalues from 1/3 to 2, which are
/// those that the next level cannot represent.
constexpr float second_weight = 1.7319F;

/// Returns the dot product of the result and `rhs`.
MOTE_KERNEL double jacobi_sweep(const TileLaplacian& laplacian, const TileRows& values, const TileValues& rhs,
                                float weight, TileValues& result) {
    Float8 total{};
    laplacian.for_each_product(values, [&](std::size_t row, Float8 product, Float8 inverse) {
        const Float8 wanted = load_row(rhs, row);
        const Float8 next = values.at(row) + (wanted - product) * (inverse * weight);
        store_row(result, row, next);
        total += next * wanted;
    });
    return sum(total);
}

/// Stores half the sum of the residual over each 2³ cells. A coarse face stands for four at twice the distance.
MOTE_KERNEL void restrict_residual(const TileLaplacian& laplacian, const TileRows& values, const TileValues& rhs,
                                   float* coarse) {
    TileValues residual;
    laplacian.for_each_product(values, [&](std::size_t row, Float8 product, Float8 /*inverse*/) {
        store_row(residual, row, load_row(rhs, row) - product);
    });
    for (std::size_t i = 0; i < 16; ++i) {
        const std::size_t target = i / 4 * 64 + i % 4 * 8;
        const auto pair = [&](std::size_t row) { return load_row(residual, row) + load_row(residual, row + 8); };
        const Float8 four = pair(2 * target) + pair(2 * target + 64);
        const Float4 eight =
            (__builtin_shufflevector(four, four, 0, 2, 4, 6) + __builtin_shufflevector(four, four, 1, 3, 5, 7)) * 0.5F;
        store_packet(coarse + target, eight);
    }
}

MOTE_KERNEL void add_correction(const TileLaplacian& laplacian, const float* coarse, TileValues& values) {
    for_each_row([&](std::size_t row) {
        const auto four = load_packet<Float4>(coarse + row / 128 * 64 + row % 64 / 16 * 8);
        const Float8 both = concat(four, four);
        const Float8 eight = __builtin_shufflevector(both, both, 0, 0, 1, 1, 6, 6, 7, 7);
        store_row(values, row, load_row(values, row) + (load_row(laplacian.inverse, row) > 0 ? eight : Float8{}));
    });
}

MOTE_KERNEL void sweep_from_zero(const TileLaplacian& laplacian, const TileValues& rhs, TileValues& result) {
    for_each_row([&](std::size_t row) {
        store_row(result, row, load_row(rhs, row) * load_row(laplacian.inverse, row) * Multigrid::first_weight);
    });
}

Vec3i parent_of(const Vec3i& tile) { return {tile.x >> 1, tile.y >> 1, tile.z >> 1}; }

}  // namespace

std::size_t Multigrid::Level::unknowns() const {
    std::size_t count = 0;
    for (const TileLaplacian* const laplacian : laplacians) count += laplacian->unknowns;
    return count;
}

void Multigrid::coarsen(Level& fine, Level& coarse) {
    std::vector<TileKey> tiles;
    for (const TileKey key : fine.grid->keys()) tiles.push_back(key_of(parent_of(tile_at(key))));
    coarse.grid = std::make_shared<const TileGrid>(dilate_tiles(std::move(tiles), 0));
    const std::size_t count = coarse.grid->size();

    std::vector<std::array<const TileLaplacian*, 8>> children(count);
    std::vector<std::array<std::uint64_t, 8>> child_keys(count);
    fine.parents.resize(fine.grid->size());
    fine.grid->for_each([&](std::size_t index) {
        const Vec3i tile = tile_at(fine.grid->keys()[index]);
        const std::int32_t parent = coarse.grid->find(key_of(parent_of(tile)));
        const auto child = static_cast<std::size_t>((tile.x & 1) << 2 | (tile.y & 1) << 1 | (tile.z & 1));
        fine.parents[index] = {parent, octant_offset(child)};
        children[parent][child] = fine.laplacians[index];
        child_keys[parent][child] = fine.laplacians[index]->is_plain ? 1 : fine.keys[index];
    });
    coarse.keys.resize(count);
    std::ranges::transform(child_keys, coarse.keys.begin(), hash_of_bytes<std::array<std::uint64_t, 8>>);
    coarse.laplacians = coarse.shared.update(
        coarse.keys, [&](std::size_t tile, TileLaplacian& laplacian) { laplacian.set_from(children[tile]); });

    for (TileField* const field : {&coarse.rhs, &coarse.swept, &coarse.result}) resize_field(*field, count);
    coarse.grid->for_each([&](std::size_t tile) { coarse.rhs[tile] = zero_tile; });
}

void Multigrid::update(const GasGeometry& geometry) {
    Level& finest = levels_.front();
    finest.grid = geometry.shared_grid();
    finest.keys.assign(geometry.pattern_keys().begin(), geometry.pattern_keys().end());
    finest.laplacians = finest.shared.update(
        finest.keys, [&](std::size_t tile, TileLaplacian& laplacian) { laplacian.set_from(geometry.pattern(tile)); });

    // Coarsening ends where separate clouds have shrunk to a few cells each, and so hardly get fewer.
    std::size_t count = 1;
    for (std::size_t unknowns = finest.unknowns(); unknowns > 8; ++count) {
        if (count == levels_.size()) levels_.emplace_back();
        coarsen(levels_[count - 1], levels_[count]);
        const std::size_t before = std::exchange(unknowns, levels_[count].unknowns());
        if (4 * unknowns > 3 * before) break;
    }
    levels_.resize(count);
}

double Multigrid::cycle(std::size_t depth, const TileField& rhs, TileField& swept, TileField& result) {
    const Level& level = levels_[depth];
    const TileGrid& grid = *level.grid;
    const auto sweep = [&](const TileField& from, float weight, TileField& to) {
        return grid.sum([&](std::size_t tile) {
            return jacobi_sweep(*level.laplacians[tile], {grid, from, tile}, rhs[tile], weight, to[tile]);
        });
    };
    sweep(swept, second_weight, result);
    if (depth + 1 < levels_.size()) {
        Level& coarse = levels_[depth + 1];
        const auto parent_in = [&](TileField& field, std::size_t tile) {
            return &field[level.parents[tile].tile][level.parents[tile].index];
        };
        grid.for_each([&](std::size_t tile) {
            restrict_residual(*level.laplacians[tile], {grid, result, tile}, rhs[tile], parent_in(coarse.rhs, tile));
        });
        coarse.grid->for_each(
            [&](std::size_t tile) { sweep_from_zero(*coarse.laplacians[tile], coarse.rhs[tile], coarse.swept[tile]); });
        cycle(depth + 1, coarse.rhs, coarse.swept, coarse.result);
        grid.for_each([&](std::size_t tile) {
            add_correction(*level.laplacians[tile], parent_in(coarse.result, tile), result[tile]);
        });
    }
    sweep(result, second_weight, swept);
    return sweep(swept, first_weight, result);
}

}  // namespace mote
