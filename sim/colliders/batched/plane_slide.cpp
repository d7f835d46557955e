#include "sim/colliders/batched/plane_slide.hpp"

#include "integrators/exponential_step.hpp"
#include "sim/colliders/contact/motion_plan.hpp"

namespace mote {
namespace {

/// Steps every lane as if it slid. `margin` is above 0 for the lanes where that result is valid.
MOTE_KERNEL void slide_lanes(PlaneSlideGroup slide_group, const Substep& step, const MotionState& from,
                             StepForces step_forces, MotionState& slid, Lanes<double>& margin) {
    const double rest_margin = slide_group.may_rest ? 1 : 0;
    const auto mean_drag = [&](std::size_t i) { return step_forces.mean_drag(i); };
    for_each_decay(step, 1, mean_drag, [&](std::size_t i, const DragDecay& decay) {
        const Vec3 normal = slide_group.normal;
        const Vec3 acceleration = step_forces.mean_acceleration(i);
        const double support = -dot(acceleration, normal);
        const Vec3 pull = acceleration + support * normal;
        const double friction = slide_group.friction * support;
        const Vec3 velocity = from.velocity[i] - dot(from.velocity[i], normal) * normal;
        const double speed = length(velocity);
        const Vec3 heading = velocity * (1 / max(speed, static_friction_speed));

        const double moves = speed > 0 ? 1 : 0;
        const Vec3 net = (pull - friction * heading) * moves;
        const Vec3 final_velocity = decay.final_velocity(velocity, net);
        slid.position.set(i, from.position[i] + decay.displacement(velocity, net));
        slid.velocity.set(i, final_velocity);

        const double swerve = (length_squared(pull) - square(dot(pull, heading))) * square(step.length[i]);
        const double under_friction = min(square(max_turn_angle * speed) - swerve, dot(final_velocity, heading));
        const double while_moving = min(speed - static_friction_speed, friction > 0 ? under_friction : 1);
        const double while_still = min(rest_margin, square(friction) - length_squared(pull));
        margin[i] = min(support, speed > 0 ? while_moving : while_still);
    });
}

MOTE_KERNEL void commit_valid_slides(std::uint8_t mark, LaneRange lanes, const MotionState& slid, Lanes<double>& margin,
                                     MotionState& to, LaneFlags& support_state) {
    MOTE_IVDEP
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
        const bool is_marked = support_state[i] == mark;
        margin[i] = is_marked ? margin[i] : 0;
        support_state[i] = is_marked && !(margin[i] > 0) ? 0 : support_state[i];
    }
    for (const auto part : {&MotionState::position, &MotionState::velocity}) {
        for (const auto axis : {&Vec3Lanes::x, &Vec3Lanes::y, &Vec3Lanes::z}) {
            const Lanes<double>& source = slid.*part.*axis;
            Lanes<double>& target = to.*part.*axis;
            MOTE_IVDEP
            for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
                const double sliding = source[i];
                const double flying = target[i];
                target[i] = margin[i] > 0 ? sliding : flying;
            }
        }
    }
}

}  // namespace

void slide_on_plane(const PlaneSlideGroup& slide_group, const Substep& step, const MotionState& from,
                    StepForces step_forces, MotionState& to, LaneFlags& support_state) {
    MotionState slid;
    Lanes<double> margin;
    slide_lanes(slide_group, step, from, step_forces, slid, margin);
    commit_valid_slides(slide_group.mark, step.lanes, slid, margin, to, support_state);
}

}  // namespace mote
