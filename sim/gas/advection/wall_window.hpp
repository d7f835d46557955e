#pragma once

#include "sim/gas/advection/tile_window.hpp"
#include "sim/gas/walls/gas_geometry.hpp"

namespace mote {

/// The walls in and round a tile, as bits in the coordinates of a TileWindow. It keeps lookups from reaching through
/// them (Guendelman et al. 2005, "Coupling water and smoke to thin deformable and rigid shells").
class WallWindow {
public:
    /// A lookup that is too near a wall for a cubic. It blends those of its eight nearest values that it can reach.
    struct GuardedLookup {
        std::size_t index;  ///< Which of the tile's cells it is for.
        std::array<int, 8> places;
        std::array<float, 8> weights;

        float sample(const TileWindow& window) const {
            float value = 0;
            for (std::size_t i = 0; i < places.size(); ++i) value += window.data()[places[i]] * weights[i];
            return value;
        }
    };

    /// Returns nothing unless an obstacle is in the tile or next to it.
    static std::optional<WallWindow> around(const GasGeometry& geometry, std::size_t tile);

    /// Whether the lower face of a cell along an axis is a wall.
    bool is_wall(int axis, const Vec3i& cell) const { return (walls_[axis][cell.x][cell.y] >> cell.z & 1U) != 0; }

    /// Stops each place at the walls on the way to it from its own cell or face, and lists those that then lie beside
    /// one. All are within `reach` − 2 cells of their own.
    void guard(int face_axis, int reach, TileVectors& places, std::vector<GuardedLookup>& guarded) const;

private:
    /// A bit for each cell along Z.
    using Rows = std::array<std::array<std::uint32_t, TileWindow::side>, TileWindow::side>;

    static Rows dilated(const Rows& rows, const Vec3i& below, const Vec3i& above);
    void add_domain_walls(const GasLattice& lattice, const Vec3i& origin);
    void walk(const Vec3f& from, Vec3f& to, Vec3i& cell) const;
    GuardedLookup make_lookup(int face_axis, const Vec3f& point, const Vec3i& cell) const;

    std::array<Rows, 3> walls_{};
    Rows blocked_stencils_{};  // The cells at which a cubic's 4³ values would begin, if a wall runs among them.
};

}  // namespace mote
