#include "core/simd/kernel.hpp"
#include "sim/colliders/quartic.hpp"
#include "sim/colliders/shapes/collider_factory.hpp"

namespace mote {
namespace {

/// The transform from world space to the space where the ellipsoid is the unit sphere.
struct UnitSphereSpace {
    Pose pose;
    Vec3 inverse_scale;

    Vec3 vector(const Vec3& v) const { return pose.inverse_rotate(v) * inverse_scale; }
    Vec3 point(const Vec3& p) const { return vector(p - pose.position); }
    BezierArc arc(const BezierArc& a) const { return {point(a.start), point(a.control), point(a.end)}; }
};

template <bool IsContainer>
MOTE_KERNEL void flag_near_sphere(const BlockPaths& paths, UnitSphereSpace space, double limit, LaneFlags& flags) {
    const BlockPaths local = paths;
    Lanes<float> margin;
    MOTE_IVDEP
    for (std::size_t i = local.lanes.begin; i < local.lanes.end; ++i) {
        const BezierArc hull = space.arc(local.hull(i));
        if constexpr (IsContainer) {
            margin[i] = static_cast<float>(square(limit) - max(length_squared(hull.control), length_squared(hull.end)));
        } else {
            const Vec3 middle = (hull.start + hull.end) * 0.5;
            const double reach =
                std::sqrt(max(length_squared(hull.end - middle), length_squared(hull.control - middle)));
            margin[i] = static_cast<float>(length_squared(middle) - square(limit + reach));
        }
    }
    flag_negative(margin, local.lanes, flags);
}

/// A static ellipsoid, solid or container. An arc's squared distance from the centre in unit-sphere space is a quartic,
/// whose first crossing gives the hit.
class EllipsoidCollider : public Collider {
public:
    EllipsoidCollider(const Pose& pose, bool is_container, const ColliderSurface& surface)
        : Collider(surface, is_container ? ColliderKind::boundary : ColliderKind::solid),
          space_{pose, Vec3::all(1) / pose.scale},
          side_(is_container ? -1 : 1),
          skin_(min(0.1, max_skin_at(abs(pose.position) + pose.scale / 2) / min_component(pose.scale))) {}

    void flag_candidates(const BlockPaths& paths, LaneFlags& flags) const override {
        if (side_ < 0) {
            flag_near_sphere<true>(paths, space_, 1 - 2 * skin_, flags);
        } else {
            flag_near_sphere<false>(paths, space_, 1 + 2 * skin_, flags);
        }
    }

    void sweep(const SweepSegment& segment, std::span<const ColliderFace> ignored, SweepHit& hit) const override {
        const ColliderFace face{this, 0};
        if (std::ranges::find(ignored, face) != ignored.end()) return;
        Quartic height = squared_length(space_.arc(segment.arc));
        const double level = min(side_ * height[0], side_ * square(1 + side_ * skin_));
        for (double& coefficient : height) coefficient = side_ * coefficient - level;
        const double u = first_crossing(height, skin_ * rounding_fraction);
        if (u < hit.u) hit = {u, face};
    }

    ContactPoint contact_point(std::uint32_t /*face*/, const Vec3& position, const Vec3& velocity,
                               const SweepInstant& /*now*/) const override {
        const Vec3 local = space_.point(position);
        const double distance = length(local);
        const Vec3 radial = local / distance;
        const Vec3 gradient = gradient_at(radial);
        const double slope = length(gradient);
        const Vec3 local_velocity = space_.vector(velocity);
        const double around = length_squared(local_velocity) - square(dot(local_velocity, radial));
        return {.normal = gradient * (side_ / slope),
                .curvature_acceleration = -side_ * around / (distance * slope),
                .radius = slope * square(min_component(space_.pose.scale)),
                .skin_offset = (skin_ - side_ * (distance - 1)) / slope};
    }

    bool depenetrate(PenetratingParticle& particle, int attempt) const override {
        if (side_ * (length(space_.point(particle.position)) - 1) >= skin_ / 2) return false;
        particle.position = side_ > 0 ? nearest_exit(particle, attempt) : nearest_inside(particle.position);
        return true;
    }

    bool is_clear_of(const Bounds& bounds) const override {
        return side_ > 0 && !bounds.overlaps(space_.pose.to_world(Bounds::around({}, Vec3::all(1 + skin_))));
    }

    bool encloses(const Vec3& point, const SweepInstant& /*now*/) const override {
        return length_squared(space_.point(point)) < 1;
    }

private:
    Vec3 gradient_at(const Vec3& local) const { return space_.pose.rotate(local * space_.inverse_scale); }

    /// The nearest exit along a few directions. Once a flat face has pushed the particle back, no exit leads into it.
    Vec3 nearest_exit(const PenetratingParticle& particle, int attempt) const {
        const Vec3 local = space_.point(particle.position);
        const Pose& pose = space_.pose;
        const Vec3 blocking_normal = attempt > 0 ? particle.blocking_normal : Vec3{};
        Vec3 shortest = Vec3::all(infinity);
        for (Vec3 way :
             {gradient_at(local), pose.y_axis, pose.x_axis, pose.z_axis, -pose.y_axis, -pose.x_axis, -pose.z_axis}) {
            way = normalized(way);
            way -= min(dot(way, blocking_normal), 0.0) * blocking_normal;
            if (length_squared(way) < 1e-12) continue;
            const Vec3 along = space_.vector(way);
            const double middle = -dot(local, along) / length_squared(along);
            const double half_chord =
                std::sqrt(square(middle) + (square(1 + skin_) - length_squared(local)) / length_squared(along));
            if (length_squared(way * (middle + half_chord)) < length_squared(shortest))
                shortest = way * (middle + half_chord);
        }
        return particle.position + shortest;
    }

    /// Projects a point inside by Newton's method along the gradient, which for a flat ellipsoid is a far shorter way
    /// than the radial one.
    Vec3 nearest_inside(const Vec3& position) const {
        Vec3 local = space_.point(position);
        for (int iteration = 0; iteration < 16; ++iteration) {
            const Vec3 gradient = gradient_at(normalized(local));
            local -= space_.vector(gradient) * ((length(local) - 1) / length_squared(gradient));
        }
        return space_.pose.to_world(normalized(local) * (1 - skin_));
    }

    UnitSphereSpace space_;
    double side_;  // 1 keeps particles out, −1 in.
    double skin_;  // The skin's width in unit-sphere space.
};

}  // namespace

std::unique_ptr<Collider> make_ellipsoid_collider(const Pose& pose, bool is_container, const ColliderSurface& surface) {
    return std::make_unique<EllipsoidCollider>(pose, is_container, surface);
}

}  // namespace mote
