// The exponential step that both Verlet integrators build on (Hochbruck and Ostermann 2010, "Exponential integrators").
// It solves x″ = a − k·x′ exactly for constant a and k, so it is stable at any drag rate k.

#include "integrators/exponential_step.hpp"

namespace mote {
namespace {

template <bool IsUniform>
MOTE_KERNEL void exponential_step_lanes(const Substep& step, double fraction, const MotionState& from,
                                        const ForceAccumulator& accumulator, MotionState& to) {
    const Vec3 first_acceleration = accumulator.acceleration[step.lanes.begin];
    const double first_drag = accumulator.drag[step.lanes.begin];
    const auto drag = [&](std::size_t i) { return IsUniform ? first_drag : accumulator.drag[i]; };
    for_each_decay<IsUniform>(step, fraction, drag, [&](std::size_t i, const DragDecay& decay) {
        const Vec3 velocity = from.velocity[i];
        const Vec3 acceleration = IsUniform ? first_acceleration : accumulator.acceleration[i];
        to.position.set(i, from.position[i] + decay.displacement(velocity, acceleration));
        to.velocity.set(i, decay.final_velocity(velocity, acceleration));
    });
}

}  // namespace

void exponential_step(const Substep& step, double fraction, const MotionState& from,
                      const ForceAccumulator& accumulator, MotionState& to, bool is_uniform) {
    (is_uniform ? exponential_step_lanes<true> : exponential_step_lanes<false>)(step, fraction, from, accumulator, to);
}

}  // namespace mote
