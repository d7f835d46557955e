#include "core/simd/kernel.hpp"
#include "sim/colliders/shapes/collider_factory.hpp"

namespace mote {
namespace {

/// A floor, the commonest plane by far, needs a third of the numbers.
template <bool ReadsRadius, bool IsFloor>
MOTE_KERNEL void flag_near_plane(const BlockPaths& paths, HalfSpace plane, LaneFlags& flags) {
    const BlockPaths local = paths;
    const auto height = [&](const Vec3& vector) { return IsFloor ? vector.y : dot(plane.normal, vector); };
    const double offset = height(plane.point);
    Lanes<float> margin;
    MOTE_IVDEP
    for (std::size_t i = local.lanes.begin; i < local.lanes.end; ++i) {
        // The start needs no test: a path sinks only if one of the other control points is low.
        const Vec3 start = local.from.position[i];
        const double control = height(start) + local.half_step * height(local.from.velocity[i]);
        const double lowest = min(control, height(local.to[i])) - offset - (ReadsRadius ? local.radius[i] : 0);
        margin[i] = static_cast<float>(
            lowest - 2 * skin_at(IsFloor ? Vec3{0, start.y, 0} : start, IsFloor ? Vec3{0, 1, 0} : plane.normal));
    }
    flag_negative(margin, local.lanes, flags);
}

class PlaneCollider : public Collider {
public:
    PlaneCollider(const HalfSpace& plane, const ColliderSurface& surface)
        : Collider(surface, ColliderKind::boundary), plane_(plane) {}

    const HalfSpace* as_plane() const override { return &plane_; }

    void flag_candidates(const BlockPaths& paths, LaneFlags& flags) const override {
        if (plane_.normal == Vec3{0, 1, 0}) {
            (reads_radius() ? flag_near_plane<true, true> : flag_near_plane<false, true>)(paths, plane_, flags);
        } else {
            (reads_radius() ? flag_near_plane<true, false> : flag_near_plane<false, false>)(paths, plane_, flags);
        }
    }

    void sweep(const SweepSegment& segment, std::span<const ColliderFace> ignored, SweepHit& hit) const override {
        const ColliderFace face{this, 0};
        if (std::ranges::find(ignored, face) != ignored.end()) return;
        const BezierArc& arc = segment.arc;
        const ArcHeight height{gap(arc.start, segment.start),
                               gap(arc.control, segment.start.after(segment.control_time)),
                               gap(arc.end, segment.start.after(segment.duration))};
        const double skin = skin_at(arc.start, plane_.normal);
        const double u = height.first_crossing(min(height.start, skin), skin * rounding_fraction);
        if (u < hit.u) hit = {u, face};
    }

    ContactPoint contact_point(std::uint32_t /*face*/, const Vec3& position, const Vec3& /*velocity*/,
                               const SweepInstant& now) const override {
        if (!reads_radius()) return {plane_.normal};
        const double sunk = -gap(position, now);  // By a radius that has jumped.
        return {.normal = plane_.normal,
                .skin_offset = sunk > 0 ? sunk + skin_at(position, plane_.normal) : 0,
                .moves = now.growth != 0,
                .velocity = plane_.normal * now.growth};
    }

    bool depenetrate(PenetratingParticle& particle, int /*attempt*/) const override {
        if (gap(particle.position, particle.now) >= float_error_at(particle.position, plane_.normal) / 2) return false;
        particle.move_onto({plane_.point + plane_.normal * with_contact_radius(particle.now).radius, plane_.normal});
        return true;
    }

    bool is_clear_of(const Bounds& bounds) const override {
        const double lowest = plane_.signed_distance(bounds.centre()) - dot(abs(plane_.normal), bounds.size()) / 2;
        return !reads_radius() && lowest > max_skin_at(max(abs(bounds.low), abs(bounds.high)));
    }

private:
    double gap(const Vec3& point, const SweepInstant& now) const {
        return plane_.signed_distance(point) - with_contact_radius(now).radius;
    }

    HalfSpace plane_;
};

}  // namespace

std::unique_ptr<Collider> make_plane_collider(const HalfSpace& plane, const ColliderSurface& surface) {
    return std::make_unique<PlaneCollider>(plane, surface);
}

}  // namespace mote
