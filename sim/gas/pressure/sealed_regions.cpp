#include "sim/gas/pressure/sealed_regions.hpp"

#include <algorithm>
#include <numeric>

#include "sim/gas/tiles/tile_rows.hpp"

namespace mote {
namespace {

class DisjointSets {
public:
    explicit DisjointSets(std::size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

    std::size_t find(std::size_t item) {
        while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
        return item;
    }

    void join(std::size_t a, std::size_t b) {
        a = find(a);
        b = find(b);
        parents_[max(a, b)] = min(a, b);
    }

private:
    std::vector<std::size_t> parents_;
};

/// Joins the parts of a tile to those of its lower neighbour along an axis.
void join_across(const GasGeometry& geometry, std::span<const std::size_t> first_parts, std::size_t tile, int axis,
                 DisjointSets& sets) {
    const std::int32_t lower = geometry.grid().neighbour(tile, step_along(axis, -1));
    if (lower == TileGrid::absent) return;
    const CellPattern& own = geometry.pattern(tile);
    const CellPattern& other = geometry.pattern(lower);
    for (int i = 0; i < tile_side * tile_side; ++i) {
        const Vec3i cell = step_along((axis + 1) % 3, i / tile_side) + step_along((axis + 2) % 3, i % tile_side);
        if (own.lower_faces(axis)[SparseGrid::index_of(cell)] != FaceKind::inner) continue;
        sets.join(first_parts[tile] + own.parts[SparseGrid::index_of(cell)],
                  first_parts[lower] + other.parts[index_in_tile(cell - step_along(axis))]);
        if (own.part_list.size() == 1 && other.part_list.size() == 1) return;
    }
}

}  // namespace

SealedRegions::SealedRegions(const GasGeometry& geometry) : geometry_(geometry), first_parts_(1) {
    const std::size_t tiles = geometry.grid().size();
    std::vector<CellPattern::Part> parts;
    for (std::size_t tile = 0; tile < tiles; ++tile) {
        std::ranges::copy(geometry.pattern(tile).part_list, std::back_inserter(parts));
        first_parts_.push_back(parts.size());
    }
    DisjointSets sets(parts.size());
    for (std::size_t tile = 0; tile < tiles; ++tile) {
        for (int axis = 0; axis < 3; ++axis) join_across(geometry, first_parts_, tile, axis, sets);
    }
    for (std::size_t part = 0; part < parts.size(); ++part) {
        if (parts[part].has_outlet) parts[sets.find(part)].has_outlet = true;
    }
    // A set's root is its first part, so it has its region before any other part asks.
    regions_.assign(parts.size(), open);
    for (std::size_t part = 0; part < parts.size(); ++part) {
        const std::size_t root = sets.find(part);
        if (parts[root].has_outlet) continue;
        regions_[part] = root == part ? static_cast<std::int32_t>(cell_counts_.size()) : regions_[root];
        if (root == part) cell_counts_.push_back(0);
        cell_counts_[regions_[part]] += parts[part].cells;
    }
}

bool SealedRegions::contains(const TileGrid::Cell& cell) const {
    return regions_[first_parts_[cell.tile] + geometry_.pattern(cell.tile).parts[cell.index]] != open;
}

std::vector<double> SealedRegions::sums_by_region(const TileField& field) const {
    if (cell_counts_.empty()) return {};
    std::vector<double> part_sums(regions_.size());
    geometry_.grid().for_each([&](std::size_t tile) {
        const CellPattern& pattern = geometry_.pattern(tile);
        const bool is_one_part = pattern.part_list.size() == 1 && pattern.part_list[0].cells == tile_cells;
        if (is_one_part) part_sums[first_parts_[tile]] = sum_of_tile(field[tile]);
        for (std::size_t i = 0; i < tile_cells && !is_one_part; ++i) {
            if (pattern.cells[i] == CellKind::air) part_sums[first_parts_[tile] + pattern.parts[i]] += field[tile][i];
        }
    });
    std::vector<double> sums(cell_counts_.size());
    for (std::size_t part = 0; part < regions_.size(); ++part) {
        if (regions_[part] != open) sums[regions_[part]] += part_sums[part];
    }
    return sums;
}

double SealedRegions::sum_of(const TileField& field) const {
    const std::vector<double> sums = sums_by_region(field);
    return std::accumulate(sums.begin(), sums.end(), 0.0);
}

void SealedRegions::remove_means(TileField& field) const {
    const std::vector<double> sums = sums_by_region(field);
    if (sums.empty()) return;
    geometry_.grid().for_each([&](std::size_t tile) {
        const CellPattern& pattern = geometry_.pattern(tile);
        for (std::size_t part = 0; part < pattern.part_list.size(); ++part) {
            const std::int32_t region = regions_[first_parts_[tile] + part];
            if (region == open) continue;
            const auto mean = static_cast<float>(sums[region] / cell_counts_[region]);
            const auto label = static_cast<std::uint16_t>(part);
            TileValues& values = field[tile];
            for (std::size_t i = 0; i < tile_cells; ++i) values[i] -= pattern.parts[i] == label ? mean : 0.0F;
        }
    });
}

}  // namespace mote
