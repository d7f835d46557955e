#include "core/kernel.hpp"
#include "sim/colliders/obstacle_kinds.hpp"

namespace mote {
namespace {

template <bool ReadsRadius>
MOTE_KERNEL void flag_near_plane(const Paths& paths, HalfSpace plane, LaneFlags& flags) {
    const Paths local = paths;
    const double offset = dot(plane.normal, plane.point);
    MOTE_INDEPENDENT
    for (std::size_t i = local.lanes.begin; i < local.lanes.end; ++i) {
        // The start needs no test: a path sinks only if one of the other control points is low.
        const Vec3 start = local.from.position[i];
        const double control = dot(plane.normal, start) + local.half_step * dot(plane.normal, local.from.velocity[i]);
        const double lowest =
            lesser(control, dot(plane.normal, local.to[i])) - offset - (ReadsRadius ? local.radius[i] : 0);
        flags[i] |= static_cast<std::uint8_t>(lowest < 2 * skin_at(start, plane.normal));
    }
}

class PlaneObstacle : public Obstacle {
public:
    PlaneObstacle(const HalfSpace& plane, const Surface& surface)
        : Obstacle(surface, Firmness::boundary), plane_(plane) {}

    const HalfSpace* as_plane() const override { return &plane_; }

    void flag(const Paths& paths, LaneFlags& flags) const override {
        reads_radius() ? flag_near_plane<true>(paths, plane_, flags) : flag_near_plane<false>(paths, plane_, flags);
    }

    void sweep(const Passage& passage, std::span<const Face> ignored, Hit& hit) const override {
        const Face face{this, 0};
        if (std::ranges::find(ignored, face) != ignored.end()) return;
        const Arc& arc = passage.arc;
        const Height height{gap(arc.start, passage.start), gap(arc.control, passage.start.after(passage.lead)),
                            gap(arc.end, passage.start.after(passage.duration))};
        const double skin = skin_at(arc.start, plane_.normal);
        const double u = height.first_fall(lesser(height.start, skin), skin * rounding_share);
        if (u < hit.u) hit = {u, face};
    }

    Touch touch(std::uint32_t /*face*/, const Vec3& position, const Vec3& /*velocity*/,
                const Instant& now) const override {
        if (!reads_radius()) return {plane_.normal};
        const double sunk = -gap(position, now);  // By a radius that has jumped.
        return {.normal = plane_.normal,
                .lift = sunk > 0 ? sunk + skin_at(position, plane_.normal) : 0,
                .moves = now.growth != 0,
                .velocity = plane_.normal * now.growth};
    }

    bool admit(Newborn& particle, int /*attempt*/) const override {
        if (gap(particle.position, particle.now) >= float_error_at(particle.position, plane_.normal) / 2) return false;
        particle.move_onto({plane_.point + plane_.normal * sized(particle.now).radius, plane_.normal});
        return true;
    }

private:
    double gap(const Vec3& point, const Instant& now) const { return plane_.height_of(point) - sized(now).radius; }

    HalfSpace plane_;
};

}  // namespace

std::unique_ptr<Obstacle> make_plane_obstacle(const HalfSpace& plane, const Surface& surface) {
    return std::make_unique<PlaneObstacle>(plane, surface);
}

}  // namespace mote
