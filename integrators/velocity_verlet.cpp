// Velocity Verlet, with linear drag solved exactly (Hochbruck and Ostermann 2010, "Exponential integrators"):
//   x′ = x + φ₁v + φ₂a,   v′ = e^(−kh)·v + φ₁a + (φ₂/h)(a′ − a),
// where h is the step, k the drag rate, φ₁ and φ₂ are as in DragDecay, and a′ is evaluated after the move.
// It is second order, is the textbook scheme at k = 0, and is stable at any k.

#include "integrators/exponential_step.hpp"
#include "integrators/integrator.hpp"

namespace mote {
namespace {

/// Applies the velocity formula above, written about the step's mean forces so that it stays second order and stable
/// when the drag rate changes too.
MOTE_KERNEL void correct_velocity(const Substep& step, const MotionState& from, const ForceAccumulator& start,
                                  const ForceAccumulator& end, MotionState& to) {
    const StepForces step_forces{&start, &end};
    const auto mean_drag = [&](std::size_t i) { return step_forces.mean_drag(i); };
    for_each_decay(step, 1, mean_drag, [&](std::size_t i, const DragDecay& decay) {
        const Vec3 velocity = decay.final_velocity(from.velocity[i], step_forces.mean_acceleration(i));
        const Vec3 change = (end.acceleration[i] - start.acceleration[i]) - (end.drag[i] - start.drag[i]) * velocity;
        to.velocity.set(i, velocity + (decay.phi2_per_h - decay.phi1 / 2) * change);
    });
}

StepForces advance_velocity_verlet(const IntegratorInput& advance) {
    const auto [step, forces, from, to, start, end] = advance;
    const ForceNeeds needs = forces.needs();
    exponential_step(step, 1, from, start, to, needs.is_uniform());
    if (needs.is_constant()) return {&start, &start};
    const ForceAccumulator& after = forces.evaluate(to, step, 1, end);
    correct_velocity(step, from, start, after, to);
    return {&start, &after};
}

}  // namespace

Integrator velocity_verlet_integrator() { return {advance_velocity_verlet, always_needs_start, true, 2, true}; }

}  // namespace mote
