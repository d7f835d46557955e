#include "sim/gas/walls/cell_pattern.hpp"

#include <algorithm>

#include "sim/gas/tiles/shared_by_key.hpp"

namespace mote {
namespace {

FaceKind face_between(CellKind a, CellKind b, bool is_blocked) {
    if (is_blocked || a == CellKind::solid || b == CellKind::solid) return FaceKind::wall;
    if (a != b) return FaceKind::outlet;
    return a == CellKind::air ? FaceKind::inner : FaceKind::outside;
}

/// Finds the connected parts of the air by flood fill.
void label_parts(CellPattern& pattern) {
    constexpr std::uint16_t unlabelled = 0xFFFF;
    constexpr CellBox tile{{}, Vec3i::all(tile_side)};
    pattern.parts.fill(unlabelled);
    std::vector<std::size_t> waiting;
    for (std::size_t first = 0; first < tile_cells; ++first) {
        if (pattern.cells[first] != CellKind::air || pattern.parts[first] != unlabelled) continue;
        const auto label = pattern.parts[first] = static_cast<std::uint16_t>(pattern.part_list.size());
        CellPattern::Part& part = pattern.part_list.emplace_back();
        for (waiting.push_back(first); !waiting.empty(); ++part.cells) {
            const std::size_t index = waiting.back();
            waiting.pop_back();
            for (int side = 0; side < 6; ++side) {
                const Vec3i next = SparseGrid::voxel_of(index) + step_across(side);
                part.has_outlet = part.has_outlet || pattern.faces[side][index] == FaceKind::outlet;
                if (pattern.faces[side][index] == FaceKind::inner && tile.contains(next) &&
                    std::exchange(pattern.parts[SparseGrid::index_of(next)], label) == unlabelled)
                    waiting.push_back(SparseGrid::index_of(next));
            }
        }
    }
}

}  // namespace

TileSurroundings::TileSurroundings(const GasLattice& lattice, const TileGrid& grid,
                                   std::span<const std::shared_ptr<const TileWalls>> all_walls, std::size_t tile)
    : is_open_(lattice.is_open) {
    for_each_cell(Vec3i::all(-1), Vec3i::all(1), [&](const Vec3i& offset) {
        const std::int32_t other = grid.neighbour(tile, offset);
        if (other == TileGrid::absent) return;
        present_ |= 1U << TileGrid::slot_of(offset);
        if (length_squared(offset) <= 1) walls_[TileGrid::slot_of(offset)] = all_walls[other].get();
    });
    const auto relative = [&](const Vec3i& cell) {
        return min(max(cell - grid.origin(tile), Vec3i::all(-1)), Vec3i::all(tile_side + 1));
    };
    if (lattice.domain) domain_ = {relative(lattice.domain->low), relative(lattice.domain->high)};
}

std::uint64_t TileSurroundings::key() const {
    std::array<std::uint64_t, 30> parts{present_, domain_ ? key_of(domain_->low) : 0,
                                        domain_ ? key_of(domain_->high) : 0};
    for (std::size_t i = 0; i < walls_.size(); ++i) parts[3 + i] = walls_[i] != nullptr ? walls_[i]->key : 0;
    return hash_of_bytes(parts);
}

std::uint8_t TileSurroundings::flags_at(const Vec3i& cell) const {
    const TileWalls* const walls = walls_[TileGrid::slot_of(tile_of(cell))];
    return walls != nullptr ? walls->flags[index_in_tile(cell)] : 0;
}

CellKind TileSurroundings::kind_at(const Vec3i& cell) const {
    if ((flags_at(cell) & TileWalls::solid) != 0) return CellKind::solid;
    bool is_outside = false;
    for (int side = 0; side < 6; ++side) {
        const int axis = side / 2;
        const bool is_beyond =
            domain_ ? (side % 2 == 0 ? cell[axis] < domain_->low[axis] : cell[axis] >= domain_->high[axis])
                    : (present_ >> TileGrid::slot_of(tile_of(cell + step_across(side))) & 1U) == 0;
        if (is_beyond && domain_ && !is_open_[side]) return CellKind::solid;
        is_outside = is_outside || is_beyond;
    }
    return is_outside ? CellKind::outside : CellKind::air;
}

void TileSurroundings::make_pattern(CellPattern& pattern) const {
    // The kinds and flags are looked up once, for the tile and one layer round it.
    constexpr int width = tile_side + 2;
    std::array<std::pair<CellKind, std::uint8_t>, std::size_t{width} * width * width> around{};
    const auto at = [&](const Vec3i& cell) -> auto& {
        return around[((cell.x + 1) * width + cell.y + 1) * width + cell.z + 1];
    };
    for_each_cell(Vec3i::all(-1), Vec3i::all(tile_side), [&](const Vec3i& cell) {
        at(cell) = {kind_at(cell), flags_at(cell)};
    });

    pattern.wall_rows = {};
    pattern.is_plain = true;
    pattern.has_obstacle = false;
    for (std::size_t index = 0; index < tile_cells; ++index) {
        const Vec3i cell = SparseGrid::voxel_of(index);
        const auto [kind, flags] = at(cell);
        pattern.cells[index] = kind;
        for (int side = 0; side < 6; ++side) {
            const auto [other_kind, other_flags] = at(cell + step_across(side));
            const bool is_lower = side % 2 == 0;
            const bool is_blocked = ((is_lower ? flags : other_flags) & TileWalls::lower_wall(side / 2)) != 0 ||
                                    ((flags | other_flags) & TileWalls::solid) != 0;
            pattern.faces[side][index] = face_between(kind, other_kind, is_blocked);
            pattern.is_plain = pattern.is_plain && pattern.faces[side][index] == FaceKind::inner;
            pattern.has_obstacle = pattern.has_obstacle || is_blocked;
            if (is_lower && is_blocked)
                pattern.wall_rows[side / 2][index / tile_side] |= static_cast<std::uint8_t>(1U << cell.z);
        }
    }
    pattern.has_outlet = std::ranges::any_of(
        pattern.faces, [](const auto& faces) { return std::ranges::count(faces, FaceKind::outlet) > 0; });
    label_parts(pattern);
}

}  // namespace mote
