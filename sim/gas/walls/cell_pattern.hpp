#pragma once

#include "sim/gas/walls/obstacle_voxelizer.hpp"

namespace mote {

/// The pressure is solved in `air`, and is 0 `outside`: beyond an open side of the domain, or in the outermost cells of
/// an unbounded gas.
enum class CellKind : std::uint8_t { air, solid, outside };

/// An `inner` face joins two cells of air, and an `outlet` joins air to the outside. Their numbers are the factors of
/// the pressure gradient across them, since an outlet has its pressure of 0 at half the distance.
enum class FaceKind : std::uint8_t { wall, inner, outlet, outside };

/// The kinds of a tile's cells and faces. Tiles whose surroundings are alike share one.
struct CellPattern {
    std::array<CellKind, tile_cells> cells;
    std::array<std::array<FaceKind, tile_cells>, 6> faces;  ///< For each side of each cell.

    /// For each axis and row, a bit for each cell whose lower face is the wall of an obstacle.
    std::array<std::array<std::uint8_t, tile_cells / tile_side>, 3> wall_rows;

    /// The air is divided into parts that are connected within the tile. This is each cell's part.
    std::array<std::uint16_t, tile_cells> parts;
    struct Part {
        std::uint16_t cells = 0;
        bool has_outlet = false;
    };
    std::vector<Part> part_list;

    bool is_plain;  ///< True if all is air, and all faces are inner.
    bool has_obstacle, has_outlet;

    bool has_air() const { return !part_list.empty(); }
    const std::array<FaceKind, tile_cells>& lower_faces(int axis) const {
        return faces[2 * static_cast<std::size_t>(axis)];
    }
};

/// All that decides a tile's pattern.
struct TileSurroundings {
    TileSurroundings(const GasLattice& lattice, const TileGrid& grid,
                     std::span<const std::shared_ptr<const TileWalls>> all_walls, std::size_t tile);

    std::uint64_t key() const;
    void make_pattern(CellPattern& pattern) const;

private:
    std::uint8_t flags_at(const Vec3i& cell) const;
    CellKind kind_at(const Vec3i& cell) const;

    std::array<const TileWalls*, 27> walls_{};  // Only the tile's own, and those of the six that touch it, are set.
    std::uint32_t present_ = 0;                 // A bit for each of the 27 tiles.
    std::optional<CellBox> domain_;             // This is relative to the tile, and cut off just beyond it.
    std::array<bool, 6> is_open_;
};

}  // namespace mote
