// A mesh as a piecewise collider, whose pieces are its triangles.

#include "sim/colliders/mesh_motion.hpp"
#include "sim/colliders/shapes/collider_factory.hpp"
#include "sim/colliders/shapes/mesh_depenetration.hpp"
#include "sim/colliders/shapes/piecewise_collider.hpp"

namespace mote {
namespace {

ColliderKind collider_kind_of(const MeshGeometry& mesh_geometry, bool is_container) {
    if (is_container) return ColliderKind::boundary;
    return mesh_geometry.is_solid ? ColliderKind::solid : ColliderKind::sheet;
}

class PiecewiseMeshCollider : public PiecewiseCollider {
public:
    PiecewiseMeshCollider(const MeshGeometry& mesh_geometry, const Trajectory& trajectory, bool is_container,
                          const ColliderSurface& surface)
        : PiecewiseCollider(trajectory, surface, collider_kind_of(mesh_geometry, is_container)),
          mesh_geometry_(mesh_geometry),
          is_container_(is_container) {}

    bool moves() const override { return PiecewiseCollider::moves() || mesh_geometry_.meshes->deforms(); }

    void begin_frame(double time) override {
        const MeshSequence& meshes = *mesh_geometry_.meshes;
        if (!intervals_.empty() && meshes.interval_time(time + time_tolerance).number == intervals_.front().number)
            return;
        if (!intervals_.empty()) earlier_ = intervals_.back();
        intervals_.clear();
        for (int i = 0; i < meshes.divisions(); ++i) {
            const double begin = time + i * meshes.interval_length() + time_tolerance;
            if (i == 0 || meshes.interval_time(begin).number != intervals_.back().number)
                intervals_.push_back(meshes.interval_at(begin));
        }
    }

    double max_sweep_duration(const SweepInstant& now, double longest) const override {
        if (const Interval& own = interval_at(now); &own != &intervals_.back()) {
            const double left = std::next(&own)->begin - now.time;
            if (left < longest - time_tolerance) longest = left;
        }
        return PiecewiseCollider::max_sweep_duration(now, longest);
    }

    bool follow_mesh(const SweepInstant& from, double seconds, MeshMotion& motion) const override {
        const Interval& interval = interval_at(from);
        if (interval.topology->is_absent()) return false;
        const PosedBody first = posed(from);
        const PosedBody last = posed(from.after(seconds));
        motion = {interval.tree.get(),
                  seconds,
                  interval.fraction_at(from.time),
                  interval.rate,
                  AffineMap::of_pose(first.pose),
                  AffineMap::of_velocity(first),
                  AffineMap::of_pose(last.pose),
                  AffineMap::of_velocity(last),
                  first.pose.scale == last.pose.scale && interval.rate == 0};
        // Children are born where their parents strike the cubic's mesh, which must be on the same side of the true
        // one.
        const AffineMap cubic = motion.map_at(seconds / 2);
        const AffineMap exact = AffineMap::of_pose(posed(from.after(seconds / 2)).pose);
        const Vec3 arm = max(abs(interval.tree->bounds().low), abs(interval.tree->bounds().high));
        const Vec3 strays{length(cubic.x - exact.x), length(cubic.y - exact.y), length(cubic.z - exact.z)};
        return length(cubic.origin - exact.origin) + dot(strays, arm) < min_skin / 4;
    }

    bool teleports(const SweepInstant& now) const override {
        return PiecewiseCollider::teleports(now) || changes_faces_at(now);
    }

    void flag_candidates(const BlockPaths& paths, LaneFlags& flags) const override {
        const Interval* const first = &interval_at(SweepInstant::leaving(paths.begin));
        const Interval* const last = max(first, &interval_at(SweepInstant::arriving(paths.end())));
        for (const Interval* interval = first; interval <= last; ++interval) flag_near(*interval, paths, flags);
    }

    bool depenetrate(PenetratingParticle& particle, int attempt) const override {
        const Interval& interval = interval_at(particle.now);
        const PosedBody body = posed(particle.now);
        const PlacedMesh mesh = placed(body);
        if (attempt == 0 && changes_faces_at(particle.now) && keep_side(placed(before(interval), body), mesh, particle))
            return true;
        if (mesh_geometry_.is_solid && cross_to_free_side(mesh, is_container_, particle, attempt)) return true;

        // Move the particle off the triangle that it is deepest in. The next attempt handles the others.
        PieceDistance deepest{{{}, infinity, 0, 0}};
        std::uint32_t piece = 0;
        for (const std::uint32_t candidate :
             candidates(SweepSegment::jump(particle.position, particle.position, particle.now))) {
            const PieceDistance here = gap(candidate, closest_feature, particle.position, body);
            if (here.distance >= deepest.distance) continue;
            deepest = here;
            piece = candidate;
        }
        const double skin = skin_at(particle.position, deepest.normal);
        if (deepest.distance >= body.now.radius + 0.4 * skin) return false;
        const bool is_on_sheet = deepest.distance < particle.sheet_tolerance(deepest.normal);
        // Far from the origin the skin is wide, and a move by that much could pass another part of the mesh.
        if (!is_on_sheet && body.now.radius == 0 && skin > 4 * deepest.distance) return false;
        if (is_on_sheet) {
            const Triangle triangle = mesh.triangle(piece);
            const double side = mesh_geometry_.is_solid
                                    ? free_side(mesh, is_container_, particle.position, triangle.normal)
                                    : side_at_birth(mesh, particle, triangle.normal, deepest.velocity);
            deepest.normal = side * triangle.normal;
            deepest.distance = side * triangle.signed_distance(particle.position);
        }
        // The move must not cross another part of the mesh, which may be nearer than the particle is wide.
        const Vec3 goal = particle.position - deepest.normal * clearance(deepest, particle.position, body);
        const Vec3 from = body.pose.to_local(particle.position + deepest.normal * skin);
        const Vec3 way = body.pose.to_local(goal + deepest.normal * (2 * skin)) - from;
        if (body.now.radius > 0 && interval.tree->intersect({from, normalized(way)}, length(way), mesh.share, true)) {
            if (deepest.distance >= skin / 2) return false;
            particle.position += deepest.normal * (skin - deepest.distance);
        } else {
            particle.position = goal;
        }
        return true;
    }

    Vec3 on_canvas(std::uint32_t face, const Vec3& position, const SweepInstant& now) const override {
        const std::uint32_t piece = face / feature_count;
        const Triangle triangle = placed(posed(now)).triangle(piece);
        const ClosestPoint nearest = closest_point(triangle, position, closest_feature);
        const Interval& interval = interval_at(now);
        const TriangleMesh& mesh = interval.topology->mesh();
        const auto& [a, b, c] = mesh.triangles[interval.tree->source(piece)];
        return blend({mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]},
                     triangle.barycentrics(position - nearest.normal * nearest.distance));
    }

    bool encloses(const Vec3& point, const SweepInstant& now) const override {
        return is_within(placed(posed(now)), mesh_geometry_.is_solid, point);
    }

    /// Every interval of a mesh sequence changes the mesh's velocity. That either presses on a resting particle at
    /// once, or lets it drop back later at the same speed.
    double velocity_jump(std::uint32_t face, const Vec3& position, const SweepInstant& now) const override {
        const double of_keys = PiecewiseCollider::velocity_jump(face, position, now);
        const Interval& interval = interval_at(now);
        const Interval& earlier = before(interval);
        if (!interval.tree->deforms()) return of_keys;
        const std::uint32_t piece = face / feature_count;
        const PosedBody body = posed(now);
        const Vec3 weights = placed(body).triangle(piece).barycentrics(position);
        const Vec3 change =
            blend(interval.tree->shift(piece), weights) * interval.rate -
            (earlier.tree && !has_new_faces(interval) ? blend(earlier.tree->shift(piece), weights) * earlier.rate
                                                      : Vec3{});
        const Vec3 normal = gap(piece, face % feature_count, position, body).normal;
        const double speed = dot(body.pose.rotate(change * body.pose.scale), normal);
        return of_keys + (speed * (now.time - interval.begin) <= 2 * skin_at(position, normal) ? std::abs(speed) : 0);
    }

    std::uint32_t holding_face(std::uint32_t face, const Vec3& position, const SweepInstant& now) const override {
        if (!mesh_geometry_.meshes->changes_topology()) return face;
        return nearest_on_mesh(placed(posed(now)), position).triangle * feature_count + closest_feature;
    }

    bool lets_go(const Vec3& position, const SweepInstant& from, const SweepInstant& to) const override {
        const std::optional<double> change = change_of_faces(from, to);
        return change && has_vanished(placed(posed(SweepInstant::arriving(*change))),
                                      placed(posed(SweepInstant::leaving(*change))),
                                      move_on_nearest(position, from, SweepInstant::arriving(*change)));
    }

    /// Where the faces change, a stuck particle moves to the nearest point of the new ones, on the side that it was on.
    Vec3 move_attached(std::uint32_t face, const Vec3& position, const SweepInstant& from,
                       const SweepInstant& to) const override {
        if (!mesh_geometry_.meshes->changes_topology())
            return PiecewiseCollider::move_attached(face, position, from, to);
        const std::optional<double> change = change_of_faces(from, to);
        if (!change) return move_on_nearest(position, from, to);
        const Vec3 carried = move_on_nearest(position, from, SweepInstant::arriving(*change));
        if (lets_go(position, from, to)) return carried;
        const PlacedMesh old_mesh = placed(posed(SweepInstant::arriving(*change)));
        const PlacedMesh new_mesh = placed(posed(SweepInstant::leaving(*change)));
        const double height = old_mesh.triangle(nearest_on_mesh(old_mesh, carried).triangle).signed_distance(carried);
        const MeshPoint foot = nearest_on_mesh(new_mesh, carried);
        const Triangle triangle = new_mesh.triangle(foot.triangle);
        if (!(triangle.twice_area() > 0)) return carried;
        return move_on_nearest(foot.position + triangle.normal * height, SweepInstant::leaving(*change), to);
    }

private:
    using Interval = MeshSequence::FrameInterval;

    const Interval& interval_at(const SweepInstant& now) const {
        return *std::prev(
            std::ranges::upper_bound(intervals_.begin() + 1, intervals_.end(), now.side, {}, &Interval::begin));
    }
    /// The result has no tree at the start of the simulation.
    const Interval& before(const Interval& interval) const {
        return &interval == intervals_.data() ? earlier_ : *std::prev(&interval);
    }
    bool has_new_faces(const Interval& interval) const {
        return &interval != intervals_.data() && before(interval).faces_frame != interval.faces_frame;
    }
    bool changes_faces_at(const SweepInstant& now) const {
        const Interval& interval = interval_at(now);
        return has_new_faces(interval) && now.time <= interval.begin + time_tolerance;
    }

    /// Returns the time at which the faces change between two instants of a frame, if they do.
    std::optional<double> change_of_faces(const SweepInstant& from, const SweepInstant& to) const {
        const Interval* interval = &interval_at(from);
        const int faces_frame = interval->faces_frame;
        if (faces_frame >= interval_at(to).faces_frame) return std::nullopt;
        while (interval->faces_frame == faces_frame) ++interval;
        return interval->begin;
    }
    Vec3 move_on_nearest(const Vec3& position, const SweepInstant& from, const SweepInstant& to) const {
        return PiecewiseCollider::move_attached(holding_face(0, position, from), position, from, to);
    }

    void flag_near(const Interval& interval, const BlockPaths& paths, LaneFlags& flags) const {
        if (interval.topology->is_absent()) return;
        const Pose pose = trajectory().at(paths.begin, paths.begin - time_tolerance).pose;
        const bool jumps = has_new_faces(interval) && paths.begin <= interval.begin + time_tolerance;
        Bounds own = interval.tree->bounds();
        if (jumps) own.add(before(interval).tree->bounds());
        const double arm = length(max(abs(own.low), abs(own.high)) * pose.scale);
        const double margin =
            trajectory().travel(paths.begin, paths.end(), arm) + 4 * max_skin_at(abs(pose.position) + Vec3::all(arm));
        const auto fraction_at = [&](double time) { return std::clamp(interval.fraction_at(time), 0.0, 1.0); };
        LaneFlags in_bounds{};
        flag_in_bounds(paths, pose.to_world(own).padded(margin + largest_radius(paths)), in_bounds);
        for_each_flagged(in_bounds, paths.lanes, [&](std::size_t i) {
            if (jumps) flags[i] = 1;
            if (flags[i] != 0) return;
            const BezierArc hull = paths.hull(i);
            const double reach = length(hull.chord_deviation()) + margin + (reads_radius() ? paths.radius[i] : 0);
            interval.tree->find({pose.to_local(hull.start), pose.to_local(hull.end), Vec3::all(reach) / pose.scale,
                                 fraction_at(paths.begin), fraction_at(paths.end())},
                                found(), true);
            flags[i] = found().empty() ? 0 : 1;
        });
    }

    static std::vector<std::uint32_t>& found() {
        thread_local std::vector<std::uint32_t> triangles;
        return triangles;
    }

    static PlacedMesh placed(const Interval& interval, const PosedBody& body) {
        return {*interval.topology, *interval.tree, body.pose, interval.fraction_at(body.now.time)};
    }
    PlacedMesh placed(const PosedBody& body) const { return placed(interval_at(body.now), body); }

    [[gnu::flatten]] PieceDistance gap(std::uint32_t piece, std::uint32_t feature, const Vec3& point,
                                       const PosedBody& body) const override {
        const Interval& interval = interval_at(body.now);
        const Triangle triangle = placed(interval, body).triangle(piece);
        PieceDistance gap{closest_point(triangle, point, feature)};
        const Vec3 nearest = point - gap.distance * gap.normal;
        gap.velocity = body.velocity_at(nearest);
        if (interval.rate == 0) return gap;

        Corners velocities = interval.tree->shift(piece);
        for (Vec3& velocity : velocities) velocity = body.pose.rotate(velocity * body.pose.scale) * interval.rate;
        gap.deformation_speed = std::sqrt(
            max(length_squared(velocities[0]), max(length_squared(velocities[1]), length_squared(velocities[2]))));
        gap.velocity += blend(velocities, triangle.barycentrics(nearest));
        const auto& [a, b, c] = triangle.corners;
        const double twisting = length(velocities[1] - velocities[0]) * length(c - a) +
                                length(velocities[2] - velocities[0]) * length(b - a);
        gap.strain_rate = twisting > 0 ? twisting / std::abs(triangle.twice_area()) : 0;
        return gap;
    }

    std::span<const std::uint32_t> candidates(const SweepSegment& segment) const override {
        const Interval& interval = interval_at(segment.start);
        if (interval.topology->is_absent()) return {};
        const PosedBody first = posed(segment.start);
        const PosedBody last = posed(segment.at(1));
        const Vec3 from = first.pose.to_local(segment.arc.start);
        const Vec3 to = last.pose.to_local(segment.arc.end);
        const Vec3 middle = posed(segment.at(0.5)).pose.to_local(segment.arc.at(0.5));
        const double swerve = trajectory()
                                  .derivative_bounds(first.now.time, last.now.time, first.now.side)
                                  .acceleration_at(length(segment.arc.start - first.pose.position)) *
                              square(segment.duration) / 8;
        const double reach = max(first.now.radius, last.now.radius) + swerve + 2 * max_skin_at(segment.arc.start);
        interval.tree->find(
            {from, to, abs(2 * middle - from - to) + Vec3::all(reach) / min(first.pose.scale, last.pose.scale),
             interval.fraction_at(first.now.time), interval.fraction_at(last.now.time)},
            found());
        return found();
    }

    Vec3 deformed(std::uint32_t piece, const Vec3& local, const SweepInstant& from,
                  const SweepInstant& to) const override {
        const Interval& begin = interval_at(from);
        const Interval& end = interval_at(to);
        if (begin.rate == 0 && end.rate == 0) return local;
        const Triangle first = begin.tree->triangle(piece, begin.fraction_at(from.time));
        const Triangle last = end.tree->triangle(piece, end.fraction_at(to.time));
        return blend(last.corners, first.barycentrics(local)) + last.normal * first.signed_distance(local);
    }

    MeshGeometry mesh_geometry_;
    bool is_container_;
    std::vector<Interval> intervals_;  // These cover the frame that is being stepped.
    Interval earlier_;
};

}  // namespace

std::unique_ptr<Collider> make_piecewise_collider(const MeshGeometry& mesh_geometry, const Trajectory& trajectory,
                                                  bool is_container, const ColliderSurface& surface) {
    return std::make_unique<PiecewiseMeshCollider>(mesh_geometry, trajectory, is_container, surface);
}

}  // namespace mote
