#pragma once

#include <algorithm>
#include <bitset>
#include <memory>

#include "core/shapes/mesh_solid.hpp"
#include "sim/gas/tiles/gas_lattice.hpp"
#include "sim/world.hpp"

namespace mote {

/// What the obstacles do to one tile. A face is a wall if a surface passes between the centres of its two cells, so a
/// surface of no thickness is as tight as a solid.
struct TileWalls {
    static constexpr std::uint8_t solid = 8;
    static constexpr std::uint8_t lower_wall(int axis) { return static_cast<std::uint8_t>(1 << axis); }

    std::array<std::uint8_t, tile_cells> flags{};
    std::uint64_t key = 0;                  ///< A hash of the flags.
    std::unique_ptr<TileVectors> velocity;  ///< The velocity across each lower wall; null if none moves.
};

using CellMask = std::bitset<tile_cells>;

/// Finds the walls that one plane or collider makes at one time.
class ObstacleVoxelizer {
public:
    /// The first two arguments must outlive this.
    ObstacleVoxelizer(const World::ColliderEntry& entry, const GasLattice& lattice, double time);

    bool moves() const { return entry_.body.moves(); }

    /// Returns bounds of all that is solid, which are empty if that has no end.
    const Bounds& bounds() const { return bounds_; }
    bool may_touch(const Bounds& world) const;
    void add_walls(const Vec3i& origin, TileWalls& walls) const;

    /// Whether a line from a point that is outside the obstacle meets its surface. Planes and containers have nothing
    /// behind them, and never count.
    bool blocks(const Vec3& from, const Vec3& to) const;

    /// Marks the cells whose centres the surface crosses on its way to `later`, which is within the same frame.
    void mark_swept(const ObstacleVoxelizer& later, const Vec3i& origin, CellMask& swept) const;

private:
    void add_convex_walls(const Vec3i& origin, TileWalls& walls) const;
    void add_mesh_walls(const Vec3i& origin, TileWalls& walls) const;
    void add_mesh_interior(const Vec3i& origin, bool is_crossed, TileWalls& walls) const;
    void add_wall(const Vec3i& origin, const Vec3i& cell, int axis, const Vec3& deformation, TileWalls& walls) const;
    void mark_swept_by_mesh(const ObstacleVoxelizer& later, const Vec3i& origin, CellMask& swept) const;
    Vec3 local_centre(const Vec3i& cell) const;
    Corners corners_in_tile(std::uint32_t triangle, const Pose& pose, double fraction, const Vec3i& origin) const;

    const World::ColliderEntry& entry_;
    const GasLattice& lattice_;
    double time_;
    KinematicState motion_;
    Bounds bounds_;
    MeshSequence::FrameInterval interval_;
    std::shared_ptr<const MeshSolid> interior_;
};

/// The obstacles near some part of a gas, which a source must not reach through.
class NearbyObstacles {
public:
    NearbyObstacles(std::span<const ObstacleVoxelizer> all, const Bounds& world) {
        for (const ObstacleVoxelizer& obstacle : all) {
            if (obstacle.bounds().overlaps(world)) nearby_.push_back(&obstacle);
        }
    }

    bool is_empty() const { return nearby_.empty(); }
    bool block(const Vec3& from, const Vec3& to) const {
        return std::ranges::any_of(nearby_,
                                   [&](const ObstacleVoxelizer* obstacle) { return obstacle->blocks(from, to); });
    }

private:
    std::vector<const ObstacleVoxelizer*> nearby_;
};

}  // namespace mote
