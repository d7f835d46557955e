#include "sim/gas/walls/gas_geometry.hpp"

#include <algorithm>
#include <atomic>

#include "core/simd/kernel.hpp"

namespace mote {
namespace {

MOTE_KERNEL void constrain_faces(const std::array<FaceKind, tile_cells>& faces, const TileValues& wall_velocity,
                                 float wind, TileValues& velocity) {
    MOTE_IVDEP
    for (std::size_t i = 0; i < tile_cells; ++i) {
        const float wall = wall_velocity[i];
        const float free = faces[i] == FaceKind::outside ? wind : velocity[i];
        velocity[i] = faces[i] == FaceKind::wall ? wall : free;
    }
}

MOTE_KERNEL void keep_in_air(const std::array<CellKind, tile_cells>& cells, TileValues& values) {
    MOTE_IVDEP
    for (std::size_t i = 0; i < tile_cells; ++i) values[i] *= cells[i] == CellKind::air ? 1.0F : 0.0F;
}

}  // namespace

GasGeometry::GasGeometry(const GasLattice& lattice, std::vector<const World::ColliderEntry*> obstacles)
    : lattice_(lattice),
      obstacles_(std::move(obstacles)),
      has_moving_obstacle_(std::ranges::any_of(obstacles_, [](const auto* entry) { return entry->body.moves(); })) {}

std::vector<ObstacleVoxelizer> GasGeometry::obstacles_at(double time) const {
    std::vector<ObstacleVoxelizer> obstacles;
    obstacles.reserve(obstacles_.size());
    for (const World::ColliderEntry* const entry : obstacles_) obstacles.emplace_back(*entry, lattice_, time);
    return obstacles;
}

std::shared_ptr<const TileWalls> GasGeometry::find_walls(std::span<const ObstacleVoxelizer> obstacles,
                                                         std::size_t tile) const {
    const Bounds bounds = lattice_.world_bounds(grid_->origin(tile), 1);
    TileWalls walls;
    for (const ObstacleVoxelizer& obstacle : obstacles) {
        if (obstacle.may_touch(bounds)) obstacle.add_walls(grid_->origin(tile), walls);
    }
    if (walls.flags == TileWalls().flags) return nullptr;
    walls.key = hash_of_bytes(walls.flags);
    return std::make_shared<const TileWalls>(std::move(walls));
}

void GasGeometry::set_tiles(std::vector<TileKey> keys, double time) {
    const auto old_grid = std::exchange(grid_, std::make_shared<const TileGrid>(std::move(keys)));
    const auto old_walls = std::exchange(walls_, std::vector<std::shared_ptr<const TileWalls>>(grid_->size()));
    const std::vector<ObstacleVoxelizer> obstacles = obstacles_at(time);
    grid_->for_each([&](std::size_t tile) {
        const std::int32_t old = old_grid->find(grid_->keys()[tile]);
        walls_[tile] = old != TileGrid::absent ? old_walls[old] : find_walls(obstacles, tile);
    });
    bounds_ = {};
    for (std::size_t tile = 0; has_moving_obstacle_ && tile < grid_->size(); ++tile)
        bounds_.add(lattice_.world_bounds(grid_->origin(tile), 0));
    update_patterns();
}

void GasGeometry::update_patterns() {
    pattern_keys_.resize(grid_->size());
    grid_->for_each(
        [&](std::size_t tile) { pattern_keys_[tile] = TileSurroundings(lattice_, *grid_, walls_, tile).key(); });
    patterns_ = shared_patterns_.update(pattern_keys_, [&](std::size_t tile, CellPattern& pattern) {
        TileSurroundings(lattice_, *grid_, walls_, tile).make_pattern(pattern);
    });
    ++version_;
}

namespace {

CellMask solid_cells(const TileWalls& walls) {
    CellMask solid;
    for (std::size_t i = 0; i < tile_cells; ++i) solid[i] = (walls.flags[i] & TileWalls::solid) != 0;
    return solid;
}

}  // namespace

std::vector<CellMask> GasGeometry::move_obstacles(double from, double to) {
    if (!has_moving_obstacle_) return {};
    const std::vector<ObstacleVoxelizer> before = obstacles_at(from);
    const std::vector<ObstacleVoxelizer> after = obstacles_at(to);
    std::vector<CellMask> stale(grid_->size());
    std::atomic<bool> has_changed = false;
    grid_->for_each([&](std::size_t tile) {
        const Bounds bounds = lattice_.world_bounds(grid_->origin(tile), 1);
        bool is_touched = false;
        for (std::size_t i = 0; i < before.size(); ++i) {
            if (!before[i].moves()) continue;
            is_touched = is_touched || before[i].may_touch(bounds) || after[i].may_touch(bounds);
            before[i].mark_swept(after[i], grid_->origin(tile), stale[tile]);
        }
        const std::shared_ptr<const TileWalls> old = walls_[tile];
        if (is_touched) walls_[tile] = find_walls(after, tile);
        if (is_touched && old) stale[tile] |= solid_cells(*old);
        if (walls_[tile] && stale[tile].any()) stale[tile] &= ~solid_cells(*walls_[tile]);
        if ((old ? old->key : 0) != (walls_[tile] ? walls_[tile]->key : 0) || stale[tile].any()) has_changed = true;
    });
    if (!has_changed) return {};
    update_patterns();
    grid_->for_each([&](std::size_t tile) {
        if (stale[tile].none()) return;
        for (std::size_t i = 0; i < tile_cells; ++i) {
            if (patterns_[tile]->cells[i] != CellKind::air) stale[tile].reset(i);
        }
    });
    return stale;
}

double GasGeometry::obstacle_travel(double from, double to) const {
    double farthest = 0;
    for (const World::ColliderEntry* const entry : obstacles_) {
        if (!entry->body.moves() || bounds_.is_empty()) continue;
        ColliderDistance query(*entry);
        query.move_to(from);
        const double travel = query.travel(from, to, bounds_);
        if (!std::isfinite(travel) || travel <= farthest) continue;
        const ObstacleVoxelizer obstacle(*entry, lattice_, from);
        const auto is_near = [&](std::size_t tile) {
            return obstacle.may_touch(lattice_.world_bounds(grid_->origin(tile), 1).padded(travel)) ? 1.0F : 0.0F;
        };
        if (grid_->greatest(is_near) > 0) farthest = travel;
    }
    return farthest;
}

void GasGeometry::constrain_velocity(VectorTileField& velocity, const Vec3f& wind) const {
    grid_->for_each([&](std::size_t tile) {
        const TileVectors* const moving = walls_[tile] ? walls_[tile]->velocity.get() : nullptr;
        for (int axis = 0; axis < 3 && !patterns_[tile]->is_plain; ++axis) {
            constrain_faces(patterns_[tile]->lower_faces(axis), moving != nullptr ? (*moving)[axis] : zero_tile,
                            wind[axis], velocity[axis][tile]);
            // The domain's own walls stand still, whatever passes through them.
            for (int side = 2 * axis; moving != nullptr && side < 2 * axis + 2; ++side) {
                const int wall =
                    lattice_.wall_at(side).value_or(grid_->origin(tile)[axis] - 1) - grid_->origin(tile)[axis];
                if (wall < 0 || wall >= tile_side) continue;
                for_each_cell(step_along(axis, wall),
                              Vec3i::all(tile_side - 1) - step_along(axis, tile_side - 1 - wall),
                              [&](const Vec3i& cell) { velocity[axis][tile][SparseGrid::index_of(cell)] = 0; });
            }
        }
    });
}

void GasGeometry::clear_outside_air(std::size_t tile, TileValues& values) const {
    if (!patterns_[tile]->is_plain) keep_in_air(patterns_[tile]->cells, values);
}

}  // namespace mote
