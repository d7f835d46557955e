// Velocity Verlet, with linear drag solved exactly:
//   x′ = x + φ₁v + φ₂a,   v′ = e^(−kh)·v + φ₁a + (φ₂/h)(a′ − a),
// where a′ is read after the move. It is the textbook scheme at k = 0, and stable at any k.

#include "integrators/exact_flight.hpp"
#include "integrators/integrator.hpp"

namespace mote {
namespace {

/// The formula above, written about the step's mean pull so that it stays second order and stable
/// when the drag rate changes too.
MOTE_KERNEL void correct_velocity(const Step& step, const Motion& from, const Pull& start, const Pull& end,
                                  Motion& to) {
    const StepPulls pulls{&start, &end};
    const auto mean_drag = [&](std::size_t i) { return pulls.mean_drag(i); };
    for_each_decay(step, 1, mean_drag, [&](std::size_t i, const Decay& decay) {
        const Vec3 velocity = decay.final_velocity(from.velocity[i], pulls.mean_acceleration(i));
        const Vec3 change = (end.acceleration[i] - start.acceleration[i]) - (end.drag[i] - start.drag[i]) * velocity;
        to.velocity.set(i, velocity + (decay.phi2_per_h - decay.phi1 / 2) * change);
    });
}

StepPulls advance_velocity_verlet(const Advance& advance) {
    const auto [step, forces, from, to, start, end] = advance;
    const ForceNeeds needs = forces.needs();
    fly(step, 1, from, start, to, needs.is_uniform());
    if (needs.is_constant()) return {&start, &start};
    const Pull& after = forces.evaluate(to, step, 1, end);
    correct_velocity(step, from, start, after, to);
    return {&start, &after};
}

}  // namespace

Integrator velocity_verlet_integrator() { return {advance_velocity_verlet, always, true, 2, true}; }

}  // namespace mote
