// Planes and primitives as piecewise colliders.

#include <algorithm>

#include "core/geometry/direction_sampling.hpp"
#include "sim/colliders/shapes/collider_factory.hpp"
#include "sim/colliders/shapes/piecewise_collider.hpp"

namespace mote {
namespace {

/// A piecewise collider with so few pieces that all are always tested.
class AnalyticPiecewiseCollider : public PiecewiseCollider {
public:
    AnalyticPiecewiseCollider(const Trajectory& trajectory, const ColliderSurface& surface, ColliderKind collider_kind,
                              std::size_t count)
        : PiecewiseCollider(trajectory, surface, collider_kind), count_(count) {}

    void flag_candidates(const BlockPaths& paths, LaneFlags& flags) const override {
        const PosedBody body = posed(SweepInstant::arriving(paths.begin));
        // A point travels at most as far as the origin, plus a term proportional to its distance from the origin.
        const double of_origin = trajectory().travel(paths.begin, paths.end(), 0);
        const double per_metre =
            of_origin < infinity ? trajectory().travel(paths.begin, paths.end(), 1) - of_origin : 0;
        LaneFlags in_bounds{};
        const double size = outer_radius(body.pose);
        flag_in_bounds(paths,
                       Bounds::around(body.pose.position, Vec3::all(size + of_origin + largest_radius(paths) +
                                                                    (size < infinity ? size * per_metre : 0) +
                                                                    4 * max_skin_at(body.pose.position))),
                       in_bounds);
        for_each_flagged(in_bounds, paths.lanes, [&](std::size_t i) {
            const auto [start, control, end] = paths.hull(i);
            const double own = std::sqrt(max(length_squared(control - start), length_squared(end - start)));
            const double reach = own + (reads_radius() ? paths.radius[i] : 0) + 2 * max_skin_at(start);
            const double margin = reach + of_origin + per_metre * (length(start - body.pose.position) + reach);
            for (std::uint32_t piece = 0; piece < count_ && flags[i] == 0; ++piece)
                flags[i] = gap(piece, closest_feature, start, body).distance < margin ? 1 : 0;
        });
    }

    bool depenetrate(PenetratingParticle& particle, int /*attempt*/) const override {
        const PosedBody body = posed(particle.now);
        bool moved = false;
        for (std::uint32_t piece = 0; piece < count_; ++piece) {
            const PieceDistance here = gap(piece, closest_feature, particle.position, body);
            if (!is_too_deep(here, particle.position, body)) continue;
            particle.position += here.normal * (body.now.radius - here.distance);
            particle.position += here.normal * skin_at(particle.position, here.normal);
            if (here.radius == infinity) particle.blocking_normal = here.normal;
            moved = true;
        }
        return moved;
    }

    bool follow_flat_face(std::uint32_t face, const Vec3& position, const SweepInstant& from, double seconds,
                          FlatFaceMotion& motion) const override {
        const PosedBody first = posed(from);
        const PieceDistance here = gap(face / feature_count, face % feature_count, position, first);
        if (here.radius < infinity || first.now.radius < with_contact_radius(from).radius) return false;
        const PosedBody last = posed(from.after(seconds));
        const Vec3 foot = position - here.distance * here.normal;
        motion.first.points = {foot, foot + from_local_frame({1, 0, 0}, here.normal),
                               foot + from_local_frame({0, 1, 0}, here.normal)};
        for (std::size_t i = 0; i < 3; ++i) {
            motion.last.points[i] = trajectory().move_attached(motion.first.points[i], first.pose, last.pose);
            motion.first.velocities[i] = first.velocity_at(motion.first.points[i]);
            motion.last.velocities[i] = last.velocity_at(motion.last.points[i]);
        }
        motion.is_rigid = first.pose.scale == last.pose.scale;
        return last.now.radius == first.now.radius;
    }

protected:
    std::span<const std::uint32_t> candidates(const SweepSegment& /*segment*/) const override {
        static constexpr std::array<std::uint32_t, 6> all{0, 1, 2, 3, 4, 5};
        return std::span(all).first(count_);
    }
    /// The radius of a ball about the body's origin that holds all that is solid.
    virtual double outer_radius(const Pose& /*pose*/) const { return infinity; }

    static bool is_too_deep(const PieceDistance& gap, const Vec3& point, const PosedBody& body) {
        return clearance(gap, point, body) < -0.6 * skin_at(point, gap.normal);
    }
    static Vec3 to_body_frame(const Vec3& point, const PosedBody& body) {
        return body.pose.inverse_rotate(point - body.pose.position);
    }
    /// Rotates a closest point from the body's axes to the world's, and adds the surface's velocity.
    static PieceDistance to_world_frame(ClosestPoint nearest, const Vec3& point, const PosedBody& body) {
        nearest.normal = body.pose.rotate(nearest.normal);
        return {nearest, body.velocity_at(point - nearest.distance * nearest.normal)};
    }

private:
    std::size_t count_;
};

class MovingPlaneCollider : public AnalyticPiecewiseCollider {
public:
    MovingPlaneCollider(const Trajectory& trajectory, const ColliderSurface& surface)
        : AnalyticPiecewiseCollider(trajectory, surface, ColliderKind::boundary, 1) {}

private:
    PieceDistance gap(std::uint32_t /*piece*/, std::uint32_t /*feature*/, const Vec3& point,
                      const PosedBody& body) const override {
        return to_world_frame({{0, 1, 0}, to_body_frame(point, body).y, infinity, 0}, point, body);
    }
};

class ConvexCollider : public AnalyticPiecewiseCollider {
public:
    ConvexCollider(const Primitive& primitive, const Trajectory& trajectory, const ColliderSurface& surface)
        : AnalyticPiecewiseCollider(trajectory, surface,
                                    primitive.is_flat() ? ColliderKind::sheet : ColliderKind::solid, 1),
          primitive_(primitive) {}

    bool encloses(const Vec3& point, const SweepInstant& now) const override {
        return gap(0, closest_feature, point, posed(now)).distance < 0;
    }

    bool depenetrate(PenetratingParticle& particle, int attempt) const override {
        const PosedBody body = posed(particle.now);
        const PieceDistance here = gap(0, closest_feature, particle.position, body);
        if (!is_too_deep(here, particle.position, body)) return false;
        Vec3 way = here.normal;
        if (primitive_.is_flat() && here.distance < particle.sheet_tolerance(way)) {
            way = body.pose.y_axis * particle.side_of_sheet(body.pose.y_axis, here.velocity);
        } else if (attempt > 0 &&
                   dot(way, particle.blocking_normal) < 0) {  // Leave along the face that pushed it back.
            way -= dot(way, particle.blocking_normal) * particle.blocking_normal;
            way = length_squared(way) > 1e-12 ? normalized(way) : along_wall(particle, body);
        }
        // Find the exit by Newton's method, starting outside, where the distance is convex.
        const Vec3 start = particle.position;
        double distance = 2 * (outer_radius(body.pose) + body.now.radius) + 4 * max_skin_at(start);
        for (int iteration = 0; iteration < 64; ++iteration) {
            particle.position = start + way * distance;
            const PieceDistance there = gap(0, closest_feature, particle.position, body);
            const double over = clearance(there, particle.position, body);
            if (over < 1e-3 * skin_at(start, there.normal)) break;
            distance -= over / max(dot(there.normal, way), 1e-3);
        }
        return true;
    }

private:
    PieceDistance gap(std::uint32_t /*piece*/, std::uint32_t feature, const Vec3& point,
                      const PosedBody& body) const override {
        return to_world_frame(closest_point(primitive_.scaled(body.pose.scale), to_body_frame(point, body), feature),
                              point, body);
    }
    double outer_radius(const Pose& pose) const override { return length(primitive_.scaled(pose.scale).bounds().high); }

    static Vec3 along_wall(const PenetratingParticle& particle, const PosedBody& body) {
        const Vec3 outward = particle.position - body.pose.position;
        const Vec3 way = outward - dot(outward, particle.blocking_normal) * particle.blocking_normal;
        return length_squared(way) > 1e-18 ? normalized(way) : from_local_frame({1, 0, 0}, particle.blocking_normal);
    }

    Primitive primitive_;
};

/// A primitive that keeps particles in. Its pieces are its flat walls, in pairs, and then the round wall.
class ContainerCollider : public AnalyticPiecewiseCollider {
public:
    ContainerCollider(const Primitive& primitive, const Trajectory& trajectory, const ColliderSurface& surface)
        : AnalyticPiecewiseCollider(trajectory, surface, ColliderKind::boundary, min(flat_walls(primitive) + 1, 6U)),
          primitive_(primitive) {}

private:
    double max_inner_radius(const Pose& pose) const override {
        return 0.99 * min_component(primitive_.scaled(pose.scale).half_size);
    }

    static std::uint32_t flat_walls(const Primitive& primitive) {
        if (primitive.kind == Primitive::Kind::capsule) return 0;
        return primitive.kind == Primitive::Kind::box ? 6 : 2;
    }

    PieceDistance gap(std::uint32_t piece, std::uint32_t /*feature*/, const Vec3& point,
                      const PosedBody& body) const override {
        const Primitive scaled = primitive_.scaled(body.pose.scale);
        const Vec3 local = to_body_frame(point, body);
        if (piece < flat_walls(primitive_)) {
            const auto axis = static_cast<int>((piece / 2 + 1) % 3);
            Vec3 inward{};
            inward[axis] = piece % 2 == 0 ? 1 : -1;
            return to_world_frame({inward, scaled.half_size[axis] + dot(inward, local), infinity, 0}, point, body);
        }
        const bool is_tube = primitive_.kind == Primitive::Kind::cylinder;
        const Vec3 axes = is_tube ? Vec3{scaled.half_size.x, scaled.half_size.x, scaled.half_size.z} : scaled.half_size;
        const ClosestPoint wall =
            is_tube ? closest_point_on_tube(axes, local) : closest_point(scaled, local, closest_feature);
        PieceDistance gap = to_world_frame({-wall.normal, -wall.distance, wall.radius, 0}, point, body);
        // A ball of the tightest radius of curvature fits anywhere (Blaschke's rolling theorem).
        gap.concave_radius = square(min_component(axes)) / max_component(axes) - gap.distance;
        return gap;
    }

    Primitive primitive_;
};

}  // namespace

std::unique_ptr<Collider> make_piecewise_collider(GroundPlane /*ground*/, const Trajectory& trajectory,
                                                  bool /*is_container*/, const ColliderSurface& surface) {
    return std::make_unique<MovingPlaneCollider>(trajectory, surface);
}

std::unique_ptr<Collider> make_piecewise_collider(const Primitive& primitive, const Trajectory& trajectory,
                                                  bool is_container, const ColliderSurface& surface) {
    if (is_container) return std::make_unique<ContainerCollider>(primitive, trajectory, surface);
    return std::make_unique<ConvexCollider>(primitive, trajectory, surface);
}

}  // namespace mote
