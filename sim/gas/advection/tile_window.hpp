#pragma once

#include "sim/gas/tiles/gas_lattice.hpp"

namespace mote {

/// Stands for the centres of cells, where a function takes the axis of the faces that a field lies on.
inline constexpr int at_centres = -1;

/// A dense copy of a field over a tile and its surroundings, so that lookups need no tests. Its coordinates run from 0
/// to 23, with the tile from 8 to 15. Beyond a closed side of the domain it holds the mirror image, as a smooth wall
/// has it.
class TileWindow {
public:
    static constexpr int side = 3 * tile_side;

    /// The values of a tile's 27 neighbours.
    using Tiles = std::array<const TileValues*, 27>;

    /// `outside` stands for the tiles that are absent.
    static Tiles tiles_around(const TileGrid& grid, const TileField& field, std::size_t tile,
                              const TileValues& outside);

    static constexpr int index_of(const Vec3i& place) { return (place.x * side + place.y) * side + place.z; }

    /// Returns a window that only the calling thread uses.
    static TileWindow& of_this_thread();

    /// Copies the cells within `reach` of the tile, which is at most 8. `origin` is the tile's first cell.
    void gather(const Tiles& tiles, const GasLattice& lattice, const Vec3i& origin, int face_axis, int reach);

    float at(const Vec3i& place) const { return values_[index_of(place)]; }
    const float* data() const { return values_.data(); }

    // These interpolate at 512 places, where whole numbers are the window's own values.

    void sample_linear(const TileVectors& places, TileValues& result) const;

    /// Uses Lagrange's cubic through 4³ values, which is third-order accurate and damps only the finest detail.
    void sample_cubic(const TileVectors& places, TileValues& result) const;

    /// Also keeps the result within the range of the nearest eight values, so that no new extremes arise.
    void sample_clamped_cubic(const TileVectors& places, TileValues& result) const;

private:
    // A lookup reads four values along Z at once, which may pass the last row's end.
    alignas(64) std::array<float, std::size_t{side} * side * side + 8> values_{};
};

}  // namespace mote
