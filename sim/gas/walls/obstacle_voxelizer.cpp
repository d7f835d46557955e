#include "sim/gas/walls/obstacle_voxelizer.hpp"

#include "core/geometry/ray_interval.hpp"

namespace mote {
namespace {

/// The cells' centres are shifted by this many voxels, so that no surface with round coordinates passes through one.
constexpr Vec3 tie_breaker{1.13e-6, 1.71e-6, 2.39e-6};

/// No point of a tile or of the cells below it is farther than this many voxels from its centre.
constexpr double tile_radius = 8;

RayInterval clip_to_solid(const Geometry& geometry, const Vec3& origin, const Vec3& direction) {
    if (const auto* const primitive = std::get_if<Primitive>(&geometry)) return clip_ray(*primitive, origin, direction);
    if (direction.y == 0) return origin.y < 0 ? RayInterval{} : RayInterval{infinity, -infinity};
    const double crossing = -origin.y / direction.y;
    return direction.y > 0 ? RayInterval{-infinity, crossing} : RayInterval{crossing, infinity};
}

/// Returns the cells of a tile whose centres are in a box, in coordinates that put those centres on whole numbers.
std::pair<Vec3i, Vec3i> centres_within(const Bounds& box) {
    std::pair<Vec3i, Vec3i> range{};
    for (int axis = 0; axis < 3; ++axis) {
        range.first[axis] = static_cast<int>(std::ceil(std::clamp<double>(box.low[axis], 0, tile_side)));
        range.second[axis] = static_cast<int>(std::floor(std::clamp<double>(box.high[axis], -1, tile_side - 1)));
    }
    return range;
}

Bounds bounds_of(const Corners& corners) {
    return {min(corners[0], min(corners[1], corners[2])), max(corners[0], max(corners[1], corners[2]))};
}

/// Calls `visit(cell, weights)` for each cell of a tile whose lower face along an axis the triangle blocks.
template <class Visit>
void for_each_blocked_face(const Corners& corners, int axis, Visit visit) {
    auto [low, high] = centres_within(bounds_of(corners));
    low[axis] = high[axis] = 0;
    const double area = cross(corners[1] - corners[0], corners[2] - corners[0])[axis];
    if (area == 0) return;
    for_each_cell(low, high, [&](Vec3i cell) {
        const Vec3 point = cell.as<double>();
        const auto weight = [&](int from, int to) {
            return cross(corners[from] - point, corners[to] - point)[axis] / area;
        };
        const Vec3 weights{weight(1, 2), weight(2, 0), weight(0, 1)};
        const double crossing = blend(corners, weights)[axis];
        if (min_component(weights) < -1e-9 || !(crossing >= -1 && crossing < tile_side - 1)) return;
        cell[axis] = static_cast<int>(std::floor(crossing)) + 1;
        visit(cell, weights);
    });
}

/// Marks the centres that a triangle passes over as its corners move in straight lines.
void mark_swept_by_triangle(const Corners& from, const Corners& to, CellMask& swept) {
    // The margin, in voxels, allows for the curved paths of a turning mesh. Marking a cell too many does no harm.
    constexpr double margin = 0.3;
    Bounds box = bounds_of(from);
    box.add(bounds_of(to));
    const auto [low, high] = centres_within(box.padded(margin));
    if (min_component(high - low) < 0) return;
    const Triangle before = Triangle::through(from[0], from[1], from[2]);
    const Triangle after = Triangle::through(to[0], to[1], to[2]);
    for_each_cell(low, high, [&](const Vec3i& cell) {
        const Vec3 point = cell.as<double>();
        const double first = before.signed_distance(point);
        const double last = after.signed_distance(point);
        if ((first < 0) == (last < 0)) return;
        const double share = first / (first - last);
        const Triangle then =
            Triangle::through(lerp(from[0], to[0], share), lerp(from[1], to[1], share), lerp(from[2], to[2], share));
        if (then.covers(point, margin)) swept.set(SparseGrid::index_of(cell));
    });
}

}  // namespace

ObstacleVoxelizer::ObstacleVoxelizer(const World::ColliderEntry& entry, const GasLattice& lattice, double time)
    : entry_(entry), lattice_(lattice), time_(time), motion_(entry.body.trajectory.at(time, time + time_tolerance)) {
    Bounds own;
    if (const auto* const primitive = std::get_if<Primitive>(&entry.body.geometry)) own = primitive->bounds();
    if (const MeshSequence* const meshes = entry.body.meshes()) {
        interval_ = meshes->interval_at(time + time_tolerance);
        own = interval_.tree->bounds();
        if (is_solid(entry.body.geometry) && !entry.is_container)
            interior_ = std::make_shared<MeshSolid>(*meshes, time);
    }
    if (!own.is_empty() && (!entry.is_container || interval_.tree)) bounds_ = motion_.pose.to_world(own);
}

bool ObstacleVoxelizer::may_touch(const Bounds& world) const {
    if (!bounds_.is_empty()) return bounds_.overlaps(world);
    bool has_solid_corner = false;
    for_each_cell({}, Vec3i::all(1), [&](const Vec3i& corner) {
        const Vec3 point = motion_.pose.to_local(world.low + world.size() * corner.as<double>());
        const RayInterval inside = clip_to_solid(entry_.body.geometry, point, {1, 0, 0});
        has_solid_corner = has_solid_corner || (inside.entry < 0 && inside.exit > 0) != entry_.is_container;
    });
    return has_solid_corner;
}

bool ObstacleVoxelizer::blocks(const Vec3& from, const Vec3& to) const {
    if (!bounds_.overlaps({min(from, to), max(from, to)})) return false;
    const Vec3 start = motion_.pose.to_local(from);
    const Vec3 way = motion_.pose.to_local(to + lattice_.pose.rotate(tie_breaker * lattice_.voxel_size())) - start;
    if (interval_.tree)
        return interval_.tree->intersect({start, normalized(way)}, length(way), interval_.fraction_at(time_), true)
            .has_value();
    const RayInterval inside = clip_to_solid(entry_.body.geometry, start, way);
    return !inside.is_empty() && inside.entry > 0 && inside.entry <= 1;
}

Vec3 ObstacleVoxelizer::local_centre(const Vec3i& cell) const {
    return motion_.pose.to_local(lattice_.pose.to_world(cell.as<double>() + Vec3::all(0.5) + tie_breaker));
}

Corners ObstacleVoxelizer::corners_in_tile(std::uint32_t triangle, const Pose& pose, double fraction,
                                           const Vec3i& origin) const {
    Corners corners = interval_.tree->corners(triangle, fraction);
    for (Vec3& corner : corners)
        corner = lattice_.pose.to_local(pose.to_world(corner)) - Vec3::all(0.5) - tie_breaker - origin.as<double>();
    return corners;
}

void ObstacleVoxelizer::add_wall(const Vec3i& origin, const Vec3i& cell, int axis, const Vec3& deformation,
                                 TileWalls& walls) const {
    const std::size_t index = SparseGrid::index_of(cell);
    walls.flags[index] |= TileWalls::lower_wall(axis);
    if (!moves()) return;
    if (!walls.velocity) walls.velocity = std::make_unique<TileVectors>();
    const Vec3 face =
        lattice_.pose.to_world((origin + cell).as<double>() + Vec3::all(0.5) - step_along(axis).as<double>() / 2);
    (*walls.velocity)[axis][index] =
        static_cast<float>(lattice_.pose.inverse_rotate(motion_.velocity_at(face) + deformation)[axis]);
}

void ObstacleVoxelizer::add_walls(const Vec3i& origin, TileWalls& walls) const {
    interval_.tree ? add_mesh_walls(origin, walls) : add_convex_walls(origin, walls);
}

void ObstacleVoxelizer::add_convex_walls(const Vec3i& origin, TileWalls& walls) const {
    for (int axis = 0; axis < 3; ++axis) {
        const Vec3 direction = motion_.pose.inverse_rotate(lattice_.pose.rotate(step_along(axis).as<double>())) *
                               lattice_.voxel_size() / motion_.pose.scale;
        for_each_cell({}, Vec3i::all(tile_side - 1) - step_along(axis, tile_side - 1), [&](Vec3i cell) {
            const RayInterval inside = clip_to_solid(entry_.body.geometry, local_centre(origin + cell), direction);
            const auto holds = [&](int place) { return inside.entry < place && place < inside.exit; };
            for (int i = 0; i < tile_side; ++i) {
                cell[axis] = i;
                const bool is_wall =
                    entry_.is_container ? !holds(i - 1) || !holds(i) : !inside.within({i - 1.0, 1.0 * i}).is_empty();
                if (is_wall) add_wall(origin, cell, axis, {}, walls);
                if (holds(i) != entry_.is_container) walls.flags[SparseGrid::index_of(cell)] |= TileWalls::solid;
            }
        });
    }
}

void ObstacleVoxelizer::add_mesh_walls(const Vec3i& origin, TileWalls& walls) const {
    const Pose& pose = motion_.pose;
    const double fraction = interval_.fraction_at(time_);
    const Vec3 centre = local_centre(origin + Vec3i::all(3));
    std::vector<std::uint32_t> triangles;
    interval_.tree->find(
        {centre, centre, Vec3::all(tile_radius * lattice_.voxel_size()) / pose.scale, fraction, fraction}, triangles);
    if (interior_) add_mesh_interior(origin, !triangles.empty(), walls);
    for (const std::uint32_t triangle : triangles) {
        const Corners corners = corners_in_tile(triangle, pose, fraction, origin);
        for (int axis = 0; axis < 3; ++axis) {
            for_each_blocked_face(corners, axis, [&](const Vec3i& cell, const Vec3& weights) {
                add_wall(origin, cell, axis,
                         pose.rotate(blend(interval_.tree->shift(triangle), weights) * pose.scale) * interval_.rate,
                         walls);
            });
        }
    }
}

void ObstacleVoxelizer::add_mesh_interior(const Vec3i& origin, bool is_crossed, TileWalls& walls) const {
    if (!is_crossed && !interior_->encloses(local_centre(origin))) return;
    for_each_cell({}, Vec3i::all(tile_side - 1), [&](const Vec3i& cell) {
        if (is_crossed && !interior_->encloses(local_centre(origin + cell))) return;
        walls.flags[SparseGrid::index_of(cell)] |= TileWalls::solid;
        for (int axis = 0; axis < 3; ++axis) add_wall(origin, cell, axis, {}, walls);
    });
}

void ObstacleVoxelizer::mark_swept(const ObstacleVoxelizer& later, const Vec3i& origin, CellMask& swept) const {
    // Nothing gets behind a plane or a container, and an obstacle that jumps sweeps nothing.
    if (bounds_.is_empty() ||
        std::isinf(entry_.body.trajectory.travel(time_ + 2 * time_tolerance, later.time_ + 2 * time_tolerance, 0)))
        return;
    Bounds both = bounds_;
    both.add(later.bounds_);
    if (!both.overlaps(lattice_.world_bounds(origin, 1))) return;
    if (interval_.tree) return mark_swept_by_mesh(later, origin, swept);
    for_each_cell({}, Vec3i::all(tile_side - 1), [&](const Vec3i& cell) {
        const Vec3 from = local_centre(origin + cell);
        if (!clip_to_solid(entry_.body.geometry, from, later.local_centre(origin + cell) - from)
                 .within({0, 1})
                 .is_empty())
            swept.set(SparseGrid::index_of(cell));
    });
}

void ObstacleVoxelizer::mark_swept_by_mesh(const ObstacleVoxelizer& later, const Vec3i& origin, CellMask& swept) const {
    const double first = interval_.fraction_at(time_);
    const double last = interval_.fraction_at(later.time_);
    const Vec3i middle = origin + Vec3i::all(3);
    const Vec3 reach =
        Vec3::all(tile_radius * lattice_.voxel_size()) / min(motion_.pose.scale, later.motion_.pose.scale);
    std::vector<std::uint32_t> triangles;
    interval_.tree->find({local_centre(middle), later.local_centre(middle), reach, first, last}, triangles);
    for (const std::uint32_t triangle : triangles)
        mark_swept_by_triangle(corners_in_tile(triangle, motion_.pose, first, origin),
                               corners_in_tile(triangle, later.motion_.pose, last, origin), swept);
}

}  // namespace mote
