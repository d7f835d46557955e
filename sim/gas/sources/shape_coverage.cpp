#include "sim/gas/sources/shape_coverage.hpp"

#include "core/runtime/parallel.hpp"
#include "sim/colliders/collider_distance.hpp"
#include "sim/gas/gas_limits.hpp"

namespace mote {
namespace {

/// A source's shape at one moment, ready to be measured against cells.
class PosedShape {
public:
    PosedShape(const GasSource& source, const GasLattice& lattice, double time)
        : lattice_(lattice), shape_(*source.shape, time), pose_(source.transform.at(time)), true_pose_(pose_) {
        if (has_inside(*source.shape)) {
            thicken();
            return;
        }
        reach_ = source.radius.value_or(lattice.voxel_size());
        sheet_ = std::make_unique<World::ColliderEntry>(
            World::ColliderEntry{{}, {*source.shape->geometry(), Trajectory(source.transform)}, false, {}, {}});
        distance_.emplace(*sheet_).move_to(time);
        const MeshSequence* const meshes = sheet_->body.meshes();
        own_bounds_ = meshes != nullptr ? meshes->interval_at(time + time_tolerance).tree->bounds()
                                        : std::get<Primitive>(sheet_->body.geometry).bounds();
        extents_ =
            own_bounds_.size() * pose_.scale / lattice.voxel_size() + Vec3::all(2 * reach_ / lattice.voxel_size());
    }

    /// Returns the shape's size along its own axes, in voxels.
    const Vec3& extents() const { return extents_; }
    bool is_thin() const { return !distance_ && min_component(extents_) < 1; }
    double arm() const { return length(max(abs(own_bounds_.low), abs(own_bounds_.high)) * pose_.scale); }
    CellBox cells() const {
        return lattice_.cells_in(
            lattice_.to_lattice(pose_.to_world(own_bounds_).padded(distance_ ? reach_ + lattice_.voxel_size() : 0)));
    }

    /// Whether the shape comes near a tile at all.
    bool may_cover(const Vec3i& origin) const {
        const Vec3 centre = lattice_.centre_of(origin + Vec3i::all(4));
        const double radius = 8.5 * lattice_.voxel_size();
        if (distance_) return distance_->near(centre, reach_ + radius).has_value();
        return own_bounds_.overlaps(Bounds::around(pose_.to_local(centre), Vec3::all(radius) / pose_.scale));
    }

    bool contains(const Vec3& place) const {
        const Vec3 point = lattice_.pose.to_world(place);
        return distance_ ? distance_->near(point, reach_).has_value() : shape_.solid()->encloses(pose_.to_local(point));
    }

    LazyTile cover(const Vec3i& origin, std::span<const ObstacleVoxelizer> all_obstacles) const {
        LazyTile shares;
        if (!may_cover(origin)) return shares;
        const NearbyObstacles obstacles(all_obstacles,
                                        lattice_.world_bounds(origin, 1).padded(reach_ + lattice_.voxel_size()));
        const CellBox box = cells();
        for_each_cell(max(box.low, origin), min(box.high, origin + Vec3i::all(tile_side)) - Vec3i::all(1),
                      [&](const Vec3i& cell) {
                          const double share = distance_ ? share_near_sheet(cell) : share_inside(cell) * dilution_;
                          if (share > 0 && can_reach(cell, obstacles))
                              shares.write()[index_in_tile(cell)] = static_cast<float>(share);
                      });
        return shares;
    }

    /// Returns how many times its own volume passes through a thin shape, as the air moves by that many voxels.
    double flushes(const Vec3& world_travel) const {
        const Vec3 shares = abs(pose_.inverse_rotate(world_travel)) / extents_;
        // A ball's cross section is 3/2 of its volume over its diameter.
        return is_box_ ? shares.x + shares.y + shares.z : length(shares) * (max_component(extents_) < 2 ? 1.5 : 1);
    }

private:
    /// Stretches the shape to at least a voxel along each axis, and dilutes it to match, so that samples cannot miss
    /// it.
    void thicken() {
        own_bounds_ = shape_.solid()->bounds();
        is_box_ = shape_.solid()->encloses(lerp(own_bounds_.centre(), own_bounds_.high, 0.98));
        extents_ = max(own_bounds_.size() * pose_.scale / lattice_.voxel_size(), Vec3::all(1e-12));
        const Vec3 kept = min(extents_, Vec3::all(1));
        const Vec3 centre = pose_.to_world(own_bounds_.centre());
        pose_.scale = pose_.scale / kept;
        pose_.position += centre - pose_.to_world(own_bounds_.centre());
        dilution_ = kept.x * kept.y * kept.z;
        samples_ = max_component(extents_) < 4 ? 16 : (min_component(extents_) < 4 ? 8 : 4);
    }

    /// A shape that has been widened does not reach through a wall. One that lies exactly on a wall is above it.
    bool can_reach(const Vec3i& cell, const NearbyObstacles& obstacles) const {
        if (obstacles.is_empty() || (!distance_ && !is_thin())) return true;
        const Vec3 centre = lattice_.centre_of(cell);
        Vec3 nearest = true_pose_.to_world(min(max(pose_.to_local(centre), own_bounds_.low), own_bounds_.high));
        if (distance_) {
            const auto found = distance_->near(centre, reach_ + lattice_.voxel_size());
            nearest = centre - found->normal * found->distance;
        }
        return !obstacles.block(nearest + pose_.y_axis * (1e-3 * lattice_.voxel_size()), centre);
    }

    double share_near_sheet(const Vec3i& cell) const {
        const double half = lattice_.voxel_size() / 2;
        const auto nearest = distance_->near(lattice_.centre_of(cell), reach_ + half);
        return nearest ? (min(nearest->distance + half, reach_) - max(nearest->distance - half, -reach_)) / (2 * half)
                       : 0;
    }

    double share_inside(const Vec3i& cell) const {
        const Vec3 corner = cell.as<double>();
        // In a thick shape, a cell whose centre and corners agree is taken to be all inside or all outside.
        if (min_component(extents_) >= 2) {
            const bool is_inside = contains(corner + Vec3::all(0.5));
            bool agrees = true;
            for_each_cell({}, Vec3i::all(1), [&](const Vec3i& offset) {
                agrees = agrees && contains(corner + Vec3::all(0.01) + offset.as<double>() * 0.98) == is_inside;
            });
            if (agrees) return is_inside ? 1 : 0;
        }
        // Each sample is shifted within its stratum, so that a face along the lattice is measured finely too.
        int inside = 0;
        for_each_cell({}, Vec3i::all(samples_ - 1), [&](const Vec3i& stratum) {
            const auto shift = [&](int a, int b) { return (a + (b + 0.5) / samples_) / samples_; };
            inside +=
                contains(corner + (stratum.as<double>() + Vec3{shift(stratum.y, stratum.z), shift(stratum.z, stratum.x),
                                                               shift(stratum.x, stratum.y)}) /
                                      samples_)
                    ? 1
                    : 0;
        });
        return static_cast<double>(inside) / (samples_ * samples_ * samples_);
    }

    const GasLattice& lattice_;
    ShapeAtTime shape_;
    Pose pose_, true_pose_;  // The first is stretched if the shape is thin.
    Bounds own_bounds_;
    Vec3 extents_{};
    double dilution_ = 1;
    int samples_ = 0;
    bool is_box_ = false;

    // These are set for a shape without an inside.
    std::unique_ptr<World::ColliderEntry> sheet_;
    std::optional<ColliderDistance> distance_;
    double reach_ = 0;
};

bool is_made_of_points(const Shape& shape) { return !has_inside(shape) && !shape.geometry(); }

double estimate_tiles(const PosedShape& shape) {
    constexpr int samples = 12;
    const CellBox box = shape.cells();
    if (box.tile_count() < 1000) return 0;
    const Vec3 size = (box.high - box.low).as<double>();
    double inside = 0;
    for_each_cell({}, Vec3i::all(samples - 1), [&](const Vec3i& sample) {
        inside +=
            shape.contains(box.low.as<double>() + size * (sample.as<double>() + Vec3::all(0.5)) / samples) ? 1 : 0;
    });
    // Even a sheet or a hollow shape covers a fair share of its two longest extents.
    const double area = size.x * size.y * size.z / min_component(size);
    return max(box.tile_count() * inside / (samples * samples * samples), min(area / 64, box.tile_count()) / 100);
}

/// Calls `use(coverage, shares)` for each tile that the shape covers.
template <class Use>
void for_each_covered(const PosedShape& shape, const SourceStep& step, Coverage& coverage, Use use) {
    require_room_for(max(estimate_tiles(shape), shape.cells().tile_count() / 2000));
    std::vector<TileKey> tiles = shape.cells().tiles();
    std::vector<LazyTile> shares(tiles.size());
    parallel_for(tiles.size(),
                 [&](std::size_t i) { shares[i] = shape.cover(tile_at(tiles[i]) * tile_side, step.obstacles); });
    for (std::size_t i = 0; i < tiles.size(); ++i) {
        if (shares[i]) use(coverage[tiles[i]], std::exchange(shares[i], {}));
    }
}

void keep_greater(TileCoverage& tile, LazyTile shares) {
    for (std::size_t i = 0; tile.inside && i < tile_cells; ++i)
        shares.write()[i] = max(shares.read()[i], tile.inside.read()[i]);
    tile.inside = std::move(shares);
}

/// Returns the points of a shape that has neither an inside nor a surface. A cone's are spread over its disc.
std::vector<Vec3> points_of(const GasSource& source, const SourceStep& step, double time) {
    const ShapeSampler* const sampler = source.shape->sampler();
    std::vector<Vec3> points;
    for (std::size_t i = 0; i < source.shape->points().size(); ++i)
        points.push_back(source.shape->point_at(i, time).position);
    if (sampler == nullptr) return points;
    const double radius = length(sampler->sample_surface({}).position) *
                          max_component(source.transform.at(step.to).scale) / step.lattice.voxel_size();
    require_room_for(square(radius) / 64);
    const double count = std::ceil(32 * square(radius) + 1e-9);
    for (std::size_t i = 0; static_cast<double>(i) < count; ++i) {
        const double turn = static_cast<double>(i) * std::numbers::phi;
        points.push_back(
            *sampler->sample_volume({turn - std::floor(turn), (static_cast<double>(i) + 0.5) / count, 0, 0}));
    }
    return points;
}

Coverage cover_points(const GasSource& source, const SourceStep& step) {
    const Trajectory trajectory(source.transform);
    const double side = (step.from + step.to) / 2;
    const KinematicState first = trajectory.at(step.from, side);
    const Pose middle = trajectory.at(side, side).pose;
    const Pose last = trajectory.at(step.to, side).pose;
    std::vector<ParticlePath> paths;
    const std::vector<Vec3> starts = points_of(source, step, step.from);
    const std::vector<Vec3> ends = points_of(source, step, step.to);
    for (std::size_t i = 0; i < starts.size(); ++i) {
        const Vec3 from = first.pose.to_world(starts[i]);
        const Vec3 to = last.to_world(ends[i]);
        const Vec3 own_velocity =
            ends[i] == starts[i] ? Vec3{} : (first.pose.to_world(ends[i]) - from) / (step.to - step.from);
        paths.push_back({step.from, step.to, from, 2 * middle.to_world((starts[i] + ends[i]) / 2) - (from + to) / 2, to,
                         first.velocity_at(from) + own_velocity, step.from, infinity, 0, 0, false});
    }
    return cover_paths(std::array{std::span<const ParticlePath>(paths)},
                       source.radius.value_or(step.lattice.voxel_size()), source.inherit_velocity.has_value(), step);
}

/// Notes the shape's own velocity, if that is inherited, and turns a thin shape's mean coverage into the air that has
/// passed through it.
void add_motion(const GasSource& source, const PosedShape& shape, const SourceStep& step, TileKey key,
                TileCoverage& tile) {
    const KinematicState motion = Trajectory(source.transform).at(step.to, (step.from + step.to) / 2);
    const ShapeAtTime deformed(*source.shape, step.to);
    AirSampler air = step.air;
    for (std::size_t i = 0; i < tile_cells; ++i) {
        if (tile.inside.read()[i] + tile.passed.read()[i] == 0) continue;
        const Vec3i cell = tile_at(key) * tile_side + SparseGrid::voxel_of(i);
        const Vec3 centre = step.lattice.centre_of(cell);
        Vec3 own = motion.velocity_at(centre);
        if (source.shape->deforms())
            own +=
                motion.pose.rotate(deformed.sampler()->velocity_near(motion.pose.to_local(centre)) * motion.pose.scale);
        for (int axis = 0; axis < 3 && source.inherit_velocity; ++axis)
            tile.velocity[axis].write()[i] = static_cast<float>(own[axis]);
        if (!tile.passed) continue;
        const Vec3 relative = step.lattice.pose.rotate(air.at(cell.as<double>() + Vec3::all(0.5)).as<double>()) - own;
        tile.passed.write()[i] *=
            static_cast<float>(shape.flushes(relative * ((step.to - step.from) / step.lattice.voxel_size())));
    }
}

}  // namespace

bool has_inside(const Shape& shape) {
    const std::optional<Geometry> geometry = shape.geometry();
    const auto* const mesh = geometry ? std::get_if<MeshGeometry>(&*geometry) : nullptr;
    return shape.solid() != nullptr && (mesh == nullptr || mesh->meshes->interior().open_edges() == 0);
}

Coverage cover_shape(const GasSource& source, const SourceStep& step) {
    if (is_made_of_points(*source.shape)) return cover_points(source, step);
    const PosedShape last(source, step.lattice, step.to);
    // Poses that are the root of the thickness apart leave scallops of a quarter of a voxel between them.
    const double spacing = std::sqrt(max(min_component(last.extents()), 1.0)) * step.lattice.voxel_size();
    const double travel =
        Trajectory(source.transform)
            .travel(min(step.from + 2 * time_tolerance, step.to), step.to + 2 * time_tolerance, last.arm());
    const int poses = std::isfinite(travel) ? 1 + static_cast<int>(min(travel / spacing, 1000.0)) : 1;
    Coverage coverage;
    for_each_covered(last, step, coverage, keep_greater);
    for (int pose = last.is_thin() ? 0 : 1; pose < poses && step.to > step.from; ++pose) {
        const PosedShape earlier(source, step.lattice,
                                 lerp(step.to, step.from, (pose + (last.is_thin() ? 0.5 : 0.0)) / poses));
        for_each_covered(earlier, step, coverage, [&](TileCoverage& tile, LazyTile shares) {
            if (!last.is_thin()) return keep_greater(tile, std::move(shares));
            for (std::size_t i = 0; i < tile_cells; ++i)
                tile.passed.write()[i] += shares.read()[i] / static_cast<float>(poses);
        });
    }
    if (!last.is_thin() && !source.inherit_velocity) return coverage;
    std::vector<Coverage::value_type*> tiles;
    for (Coverage::value_type& tile : coverage) tiles.push_back(&tile);
    parallel_for(tiles.size(),
                 [&](std::size_t i) { add_motion(source, last, step, tiles[i]->first, tiles[i]->second); });
    return coverage;
}

bool has_fixed_coverage(const GasSource& source, const SourceStep& step) {
    const GasLattice& lattice = step.lattice;
    if (!has_inside(*source.shape) && std::ranges::any_of(step.obstacles, &ObstacleVoxelizer::moves)) return false;
    if (source.transform.varies() || source.shape->deforms()) return false;
    if (is_made_of_points(*source.shape)) return source.radius.value_or(infinity) >= lattice.voxel_size();
    return !PosedShape(source, lattice, 0).is_thin();
}

double estimate_tiles(const GasSource& source, const GasLattice& lattice, double time) {
    return is_made_of_points(*source.shape) ? 0 : estimate_tiles(PosedShape(source, lattice, time));
}

}  // namespace mote
