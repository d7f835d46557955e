#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/grids/sparse_grid.hpp"
#include "core/runtime/buffer.hpp"

namespace mote {

inline constexpr int tile_side = SparseGrid::leaf_side;
inline constexpr std::size_t tile_cells = SparseGrid::leaf_voxels;

/// A value for each cell of a tile, in the order of a SparseGrid's leaf. A velocity holds each cell's lower face.
struct alignas(64) TileValues : std::array<float, tile_cells> {};
using TileVectors = std::array<TileValues, 3>;

/// The values of each tile of a TileGrid.
using TileField = Buffer<TileValues>;
using VectorTileField = std::array<TileField, 3>;

inline constexpr TileValues zero_tile{};

inline TileValues uniform_tile(float value) {
    TileValues values;
    values.fill(value);
    return values;
}

/// Gives a field that many tiles, with unspecified values.
void resize_field(TileField& field, std::size_t tiles);

constexpr Vec3i tile_of(const Vec3i& cell) { return {cell.x >> 3, cell.y >> 3, cell.z >> 3}; }
constexpr std::size_t index_in_tile(const Vec3i& cell) {
    return SparseGrid::index_of({cell.x & 7, cell.y & 7, cell.z & 7});
}

constexpr Vec3i step_along(int axis, int cells = 1) {
    return {axis == 0 ? cells : 0, axis == 1 ? cells : 0, axis == 2 ? cells : 0};
}

/// The sides of a cell or a tile are numbered −X, +X, −Y, +Y, −Z, +Z.
constexpr Vec3i step_across(int side) { return step_along(side / 2, side % 2 == 0 ? -1 : 1); }

/// A tile's three coordinates, packed so that keys sort by x, then y, then z.
using TileKey = std::uint64_t;

/// Keys can hold the tiles of cells up to this far from the origin, with room for a margin.
inline constexpr double max_cell_coordinate = 8e6;

constexpr TileKey key_of(const Vec3i& tile) {
    const auto part = [](int coordinate) { return static_cast<TileKey>(coordinate) + (1U << 20U); };
    return part(tile.x) << 42U | part(tile.y) << 21U | part(tile.z);
}

constexpr Vec3i tile_at(TileKey key) {
    const auto part = [&](unsigned shift) { return static_cast<int>(key >> shift & 0x1FFFFFU) - (1 << 20); };
    return {part(42), part(21), part(0)};
}

/// Returns the sorted keys of the tiles that are within `rings` tiles of any of these.
std::vector<TileKey> dilate_tiles(std::vector<TileKey> keys, int rings);

/// A sparse set of tiles of 8³ cells, each of which knows its 26 neighbours.
class TileGrid {
public:
    static constexpr std::int32_t absent = -1;

    /// A cell of the grid, by its tile's index and its own index in that.
    struct Cell {
        std::int32_t tile;
        std::size_t index;
    };

    /// `keys` are sorted and distinct.
    explicit TileGrid(std::vector<TileKey> keys = {});

    std::size_t size() const { return keys_.size(); }
    const std::vector<TileKey>& keys() const { return keys_; }
    Vec3i origin(std::size_t tile) const { return tile_at(keys_[tile]) * tile_side; }

    /// Returns the index of a tile, or `absent`.
    std::int32_t find(TileKey key) const {
        const auto found = indices_.find(key);
        return found != indices_.end() ? found->second : absent;
    }

    /// Returns the place among a tile's 27 of the one at an offset of −1, 0 or 1 along each axis.
    static constexpr std::size_t slot_of(const Vec3i& offset) {
        const int slot = offset.x * 9 + offset.y * 3 + offset.z + 13;
        return static_cast<std::size_t>(slot);
    }

    const std::array<std::int32_t, 27>& neighbours(std::size_t tile) const { return neighbours_[tile]; }
    std::int32_t neighbour(std::size_t tile, const Vec3i& offset) const { return neighbours_[tile][slot_of(offset)]; }

    /// Finds a cell whose coordinates, relative to a tile, are from −8 to 15.
    Cell cell_near(std::size_t tile, const Vec3i& cell) const {
        return {neighbour(tile, tile_of(cell)), index_in_tile(cell)};
    }

    /// Calls `work(tile)` for every tile, in parallel.
    void for_each(const std::function<void(std::size_t)>& work) const;

    /// Adds up `term(tile)`, in an order that does not depend on threads.
    double sum(const std::function<double(std::size_t)>& term) const;

    /// Returns the greatest `value(tile)`, and at least 0.
    float greatest(const std::function<float(std::size_t)>& value) const;

private:
    std::vector<TileKey> keys_;
    std::unordered_map<TileKey, std::int32_t> indices_;
    std::vector<std::array<std::int32_t, 27>> neighbours_;
};

}  // namespace mote
