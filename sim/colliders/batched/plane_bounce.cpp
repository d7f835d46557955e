#include "sim/colliders/batched/plane_bounce.hpp"

#include "sim/colliders/contact/ballistic_path.hpp"
#include "sim/colliders/contact/bounce.hpp"
#include "sim/colliders/triangle_arc.hpp"

namespace mote {
namespace {

/// Solves one bounce for every entry of the batch. Every test is evaluated, to 1 or 0, since a branch would keep the
/// loop from vectorising. So would a `const BallisticPath`, in GCC 12.
MOTE_KERNEL void bounce_off_plane(HalfSpace plane, double restitution, double friction, double retention,
                                  PlaneBounceBatch& all) {
    MOTE_IVDEP
    for (std::size_t i = 0; i < PlaneBounceBatch::capacity; ++i) {
        const Vec3 acceleration = all.acceleration[i];
        const double drag = all.drag[i];
        const double duration = all.duration[i];
        BallisticPath fall(all.position[i], all.velocity[i], acceleration, drag, duration,
                           DragDecay::from_series(duration, drag));
        const ArcHeight height = height_over(plane, fall.arc());
        const double skin = skin_at(fall.arc().start, plane.normal);
        const double level = min(height.start, skin);
        const double u = height.solve_descent(level, 0, 1);
        const double left = duration - fall.time_before_end(u);

        const Vec3 arriving = fall.velocity_before_end(u);
        const double approach = -dot(arriving, plane.normal);
        const double rebound = restitution * approach;
        const Vec3 leaving = bounce_velocity(arriving, plane.normal, approach, rebound, friction, retention);
        BallisticPath rise(fall.arc().before_end(u), leaving, acceleration, drag, left,
                           DragDecay::from_series(left, drag));
        const ArcHeight after = height_over(plane, rise.arc());

        // An arc that starts upward and ends above its start sinks nowhere.
        all.is_simple_bounce[i] = truth_of(drag * duration <= max_drag_decay) * truth_of(height.end < level - skin) *
                                  truth_of(u > 0) * truth_of(u < 1) * truth_of(left > 0) *
                                  truth_of(rebound > 1e-6 * length(leaving)) *
                                  truth_of(!is_resting_speed(rebound, -dot(acceleration, plane.normal))) *
                                  truth_of(after.control > after.start) * truth_of(after.end > after.start);
        all.impact.set(i, rise.arc().start);
        all.leaving.set(i, leaving);
        all.left[i] = left;
        all.final_position.set(i, rise.arc().end);
        all.final_velocity.set(i, rise.velocity_at(1));
    }
}

}  // namespace

void PlaneBounceBatch::solve(const Collider& plane, double restitution) {
    const ColliderSurface& surface = plane.surface();
    bounce_off_plane(*plane.as_plane(), restitution, surface.coulomb_friction(), surface.tangential_retention(), *this);
}

bool PlaneBounceBatch::misses_others(std::size_t i, ColliderSpan colliders, const Collider& plane) const {
    const auto misses = [&](const Vec3& from, const Vec3& heading, double seconds) {
        const BallisticPath ballistic_path(from, heading, acceleration[i], drag[i], seconds);
        const ColliderFace own{&plane, 0};
        return first_hit(colliders,
                         {ballistic_path.arc(), SweepInstant::leaving(0), ballistic_path.control_time(), seconds},
                         {&own, 1})
                   .u == no_hit;
    };
    return misses(position[i], velocity[i], duration[i]) && misses(impact[i], leaving[i], left[i]);
}

}  // namespace mote
