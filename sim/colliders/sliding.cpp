#include "sim/colliders/sliding.hpp"

#include "integrators/exact_flight.hpp"

namespace mote {
namespace {

/// Works out every lane as if it slid; `margin` is above 0 where that is right.
MOTE_KERNEL void slide_all(Sliders sliders, const Step& step, const Motion& from, StepPulls pulls, Motion& slid,
                           Lanes<double>& margin) {
    const Vec3 normal = sliders.plane.normal;
    const double rest_margin = sliders.may_rest ? 1 : 0;
    const auto mean_drag = [&](std::size_t i) { return pulls.mean_drag(i); };
    for_each_decay(step, 1, mean_drag, [&](std::size_t i, const Decay& decay) {
        const Vec3 acceleration = pulls.mean_acceleration(i);
        const double support = -dot(acceleration, normal);
        const Vec3 pull = acceleration + support * normal;
        const double friction = sliders.friction * support;
        const Vec3 velocity = from.velocity[i] - dot(from.velocity[i], normal) * normal;
        const double speed = length(velocity);
        const Vec3 heading = velocity * (1 / greater(speed, creeping_speed));

        const double moves = speed > 0 ? 1 : 0;
        const Vec3 net = (pull - friction * heading) * moves;
        const Vec3 final_velocity = decay.final_velocity(velocity, net);
        slid.position.set(i, from.position[i] + decay.displacement(velocity, net));
        slid.velocity.set(i, final_velocity);

        const double swerve = (length_squared(pull) - square(dot(pull, heading))) * square(step.length[i]);
        const double under_friction = lesser(square(largest_turn * speed) - swerve, dot(final_velocity, heading));
        const double while_moving = lesser(speed - creeping_speed, friction > 0 ? under_friction : 1);
        const double while_still = lesser(rest_margin, square(friction) - length_squared(pull));
        margin[i] = lesser(support, speed > 0 ? while_moving : while_still);
    });
}

MOTE_KERNEL void keep_valid(std::uint8_t mark, LaneRange lanes, const Motion& slid, Lanes<double>& margin, Motion& to,
                            LaneFlags& footing) {
    MOTE_INDEPENDENT
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
        const bool is_marked = footing[i] == mark;
        margin[i] = is_marked ? margin[i] : 0;
        footing[i] = is_marked && !(margin[i] > 0) ? 0 : footing[i];
    }
    for (const auto part : {&Motion::position, &Motion::velocity}) {
        for (const auto axis : {&Vec3Lanes::x, &Vec3Lanes::y, &Vec3Lanes::z}) {
            const Lanes<double>& source = slid.*part.*axis;
            Lanes<double>& target = to.*part.*axis;
            MOTE_INDEPENDENT
            for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
                const double sliding = source[i];
                const double flying = target[i];
                target[i] = margin[i] > 0 ? sliding : flying;
            }
        }
    }
}

}  // namespace

void slide(const Sliders& sliders, const Step& step, const Motion& from, StepPulls pulls, Motion& to,
           LaneFlags& footing) {
    Motion slid;
    Lanes<double> margin;
    slide_all(sliders, step, from, pulls, slid, margin);
    keep_valid(sliders.mark, step.lanes, slid, margin, to, footing);
}

}  // namespace mote
