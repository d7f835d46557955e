#include "core/kernel.hpp"
#include "sim/colliders/obstacle.hpp"

namespace mote {
namespace {

MOTE_KERNEL void flag_near_plane(const Paths& paths, HalfSpace plane, LaneFlags& flags) {
    const Paths local = paths;
    const double offset = dot(plane.normal, plane.point);
    MOTE_INDEPENDENT
    for (std::size_t i = local.lanes.begin; i < local.lanes.end; ++i) {
        // The start needs no test: a path sinks only if one of the other control points is low.
        const Vec3 start = local.from.position[i];
        const double control = dot(plane.normal, start) + local.half_step * dot(plane.normal, local.from.velocity[i]);
        const double lowest = lesser(control, dot(plane.normal, local.to[i])) - offset;
        flags[i] |= static_cast<std::uint8_t>(lowest < 2 * skin_at(start, plane.normal));
    }
}

class PlaneObstacle : public Obstacle {
public:
    PlaneObstacle(const HalfSpace& plane, const Surface& surface) : Obstacle(surface), plane_(plane) {}

    const HalfSpace* as_plane() const override { return &plane_; }

    void flag(const Paths& paths, LaneFlags& flags) const override { flag_near_plane(paths, plane_, flags); }

    void sweep(const Arc& arc, std::span<const Face> ignored, Hit& hit) const override {
        const Face face{this, 0};
        if (std::ranges::find(ignored, face) != ignored.end()) return;
        const Height height{plane_.height_of(arc.start), plane_.height_of(arc.control), plane_.height_of(arc.end)};
        const double skin = skin_at(arc.start, plane_.normal);
        const double u = height.first_fall(lesser(height.start, skin), skin * rounding_share);
        if (u < hit.u) hit = {u, face};
    }

    Touch touch(std::uint32_t /*face*/, const Vec3& /*position*/, const Vec3& /*velocity*/) const override {
        return Touch::flat(plane_.normal);
    }

    bool admit(Newborn& particle, int /*attempt*/) const override {
        if (plane_.height_of(particle.position) >= float_error_at(particle.position, plane_.normal) / 2) return false;
        particle.move_onto(plane_);
        return true;
    }

private:
    HalfSpace plane_;
};

}  // namespace

void add_obstacles(const HalfSpace& plane, bool is_container, const Surface& surface, Obstacles& obstacles) {
    obstacles.push_back(
        std::make_unique<PlaneObstacle>(HalfSpace{plane.point, is_container ? -plane.normal : plane.normal}, surface));
}

}  // namespace mote
