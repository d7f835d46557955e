#pragma once

#include "sim/colliders/collider_distance.hpp"
#include "sim/gas/tiles/shared_by_key.hpp"
#include "sim/gas/walls/cell_pattern.hpp"

namespace mote {

/// The tiles of a gas at one time, with the walls in them. All of it follows from the tiles and the time, so none of it
/// is stored in a checkpoint.
class GasGeometry {
public:
    /// The obstacles must outlive this.
    GasGeometry(const GasLattice& lattice, std::vector<const World::ColliderEntry*> obstacles);
    GasGeometry(const GasGeometry&) = delete;
    GasGeometry& operator=(const GasGeometry&) = delete;

    const GasLattice& lattice() const { return lattice_; }
    const TileGrid& grid() const { return *grid_; }
    const std::shared_ptr<const TileGrid>& shared_grid() const { return grid_; }
    const CellPattern& pattern(std::size_t tile) const { return *patterns_[tile]; }
    std::span<const std::uint64_t> pattern_keys() const { return pattern_keys_; }

    /// Returns a number that changes whenever the tiles or their patterns do.
    std::uint64_t version() const { return version_; }

    std::vector<ObstacleVoxelizer> obstacles_at(double time) const;

    /// Changes the tiles. The obstacles stand as they do at `time`.
    void set_tiles(std::vector<TileKey> keys, double time);

    /// Moves the obstacles on, within a frame. Returns for each tile the air whose contents are stale, because it was
    /// solid or behind a surface before; or nothing if no obstacle has moved over any tile.
    std::vector<CellMask> move_obstacles(double from, double to);

    /// Bounds how far, in metres, any obstacle near the gas moves between two times.
    double obstacle_travel(double from, double to) const;

    /// Gives each wall its obstacle's velocity, and the faces outside the air that of the wind.
    void constrain_velocity(VectorTileField& velocity, const Vec3f& wind) const;

    /// Sets a scalar to 0 wherever there is no air.
    void clear_outside_air(std::size_t tile, TileValues& values) const;

private:
    std::shared_ptr<const TileWalls> find_walls(std::span<const ObstacleVoxelizer> obstacles, std::size_t tile) const;
    void update_patterns();

    GasLattice lattice_;
    std::vector<const World::ColliderEntry*> obstacles_;
    bool has_moving_obstacle_;
    std::shared_ptr<const TileGrid> grid_ = std::make_shared<TileGrid>();
    Bounds bounds_;                                        // The world bounds of the tiles.
    std::vector<std::shared_ptr<const TileWalls>> walls_;  // This is null for a tile without any.
    SharedByKey<CellPattern> shared_patterns_;
    std::vector<const CellPattern*> patterns_;
    std::vector<std::uint64_t> pattern_keys_;
    std::uint64_t version_ = 0;
};

}  // namespace mote
