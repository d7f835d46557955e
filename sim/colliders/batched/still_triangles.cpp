#include "sim/colliders/batched/still_triangles.hpp"

#include "core/geometry/mesh/bifrustum.hpp"
#include "sim/colliders/contact/ballistic_path.hpp"
#include "sim/colliders/contact/motion_plan.hpp"
#include "sim/colliders/triangle_arc.hpp"

namespace mote {
namespace {

// Every test is evaluated, to 1 or 0, since a branch would keep a loop from vectorising. So would a const object of a
// class, in GCC 12.

MOTE_KERNEL void plan_arcs(ArcPlanBatch::Rules rules, ArcPlanBatch& all) {
    const double may_rest = truth_of(rules.may_rest);
    MOTE_IVDEP
    for (std::size_t i = 0; i < contact_batch_size; ++i) {
        const Vec3 start = all.position[i];
        const Vec3 external = all.acceleration[i];
        const double drag = all.drag[i];
        const double time_left = all.time_left[i];
        Triangle triangle = all.triangles[i];
        Bifrustum space(triangle);
        const Vec3 facing = triangle.normal * all.side[i];
        const double touches = moves_along(facing, all.side[i] * triangle.signed_distance(start), start,
                                           all.velocity[i], length(all.velocity[i])) *
                               truth_of(space.depth_of(start) > -max_skin_at(start));
        const double slides = max(touches, all.is_known[i]) * truth_of(dot(external, facing) < 0);

        const Vec3 normal = facing * slides;
        const double support = -dot(external, normal);
        const double friction = all.friction[i] * support;
        const Vec3 pull = external + support * normal;
        const Vec3 along = all.velocity[i] - dot(all.velocity[i], normal) * normal;
        const double speed = length(along);
        const double is_still = slides * truth_of(speed <= (friction > 0 ? static_friction_speed : 1e-12));
        const double rests = is_still * truth_of(length(pull) <= friction + 1e-12 * length(external));
        const double rubs = truth_of(friction > 0) * (1 - is_still);

        const Vec3 heading = along * (1 / max(speed, static_friction_speed));
        const double turn_time = max_turn_angle * speed / max(length(pull - dot(pull, heading) * heading), 1e-300);
        const double shortest = min(time_left, rules.min_friction_step);
        const double swerves = rubs * truth_of(turn_time < shortest);
        const Vec3 coasting = DragDecay::from_series(shortest, drag).final_velocity(along, pull);
        const Vec3 opposed = pull * is_still + coasting * swerves + along * (1 - is_still - swerves);
        const Vec3 net = (pull - opposed * (friction / max(length(opposed), 1e-300))) * (1 - rests);
        const double seconds = rubs > 0 ? max(min(time_left, turn_time), shortest) : time_left;

        const Vec3 velocity = along * (1 - rests);
        DragDecay decay = DragDecay::over(seconds, drag);
        BallisticPath path(start, velocity, net, drag, seconds, decay);
        const Vec3 last_velocity = decay.final_velocity(velocity, net);
        all.first_velocity.set(i, velocity);
        all.net_acceleration.set(i, net);
        all.control.set(i, path.arc().control);
        all.end.set(i, path.arc().end);
        all.last_velocity.set(i, last_velocity);
        all.seconds[i] = seconds;
        all.slides[i] = slides;
        const double goes_on = truth_of(dot(last_velocity, opposed) > 0) * truth_of(dot(opposed, heading) > 0) *
                               max(1 - swerves, truth_of(drag * shortest <= max_drag_decay));
        all.is_valid[i] = max(1 - rubs, goes_on) * max(1 - rests, may_rest);
        all.bifrustum_share[i] =
            space.share_holding(start, path.arc().end, path.arc().chord_deviation(), 2 * rules.reach);
    }
}

BezierArc arc_of(const TriangleArcBatch& all, std::size_t i) { return {all.arcs.a[i], all.arcs.b[i], all.arcs.c[i]}; }

MOTE_KERNEL void hit_triangles(TriangleArcBatch& all) {
    MOTE_IVDEP
    for (std::size_t i = 0; i < contact_batch_size; ++i) {
        BezierArc arc = arc_of(all, i);
        Triangle triangle = all.triangles[i];
        ArcHeight height = height_over({triangle.corners[0], triangle.normal}, arc);
        const double skin = skin_at(arc.start, triangle.normal);
        const double turn = height.turning_point();
        MonotonicPart early(height, 0, turn, skin);
        MonotonicPart late(height, turn, 1, skin);
        const double first = max(early.stop_at(triangle, arc), early.sinks() > 0 ? 0 : no_hit);
        const double second = max(late.stop_at(triangle, arc), late.sinks() > 0 ? 0 : no_hit);
        all.u[i] = min(first, second);
        all.side[i] = second < first ? late.side() : early.side();
    }
}

MOTE_KERNEL void leave_triangles(TriangleArcBatch& all) {
    MOTE_IVDEP
    for (std::size_t i = 0; i < contact_batch_size; ++i) all.u[i] = exit_from(all.triangles[i], arc_of(all, i));
}

}  // namespace

void ArcPlanBatch::solve_all(const Rules& rules) { plan_arcs(rules, *this); }
void TriangleArcBatch::find_hits() { hit_triangles(*this); }
void TriangleArcBatch::find_exits() { leave_triangles(*this); }

}  // namespace mote
