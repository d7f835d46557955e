// Position Verlet: drift half a step, evaluate the forces there, and take the whole step under them. It is second
// order, and an exponential step solves linear drag exactly (Hochbruck and Ostermann 2010). It stores a velocity,
// because 2x − x_prev loses a small step's displacement to rounding.

#include "integrators/exponential_step.hpp"
#include "integrators/integrator.hpp"

namespace mote {
namespace {

MOTE_KERNEL void drift_halfway(const Substep& step, const MotionState& from, MotionState& to) {
    const LaneRange lanes = step.lanes;
    MOTE_IVDEP
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
        to.position.set(i, from.position[i] + step.length[i] / 2 * from.velocity[i]);
        to.velocity.set(i, from.velocity[i]);
    }
}

/// Forces that read the velocity need it estimated halfway too, or the step is only first order.
bool needs_start(const ForceNeeds& needs) { return needs.velocity; }

StepForces advance_verlet(const IntegratorInput& advance) {
    const auto [step, forces, from, to, start, end] = advance;
    if (needs_start(forces.needs())) {
        exponential_step(step, 0.5, from, start, to);
    } else if (forces.needs().position) {
        drift_halfway(step, from, to);
    }
    const ForceAccumulator& halfway =
        forces.evaluate(forces.needs().position || forces.needs().velocity ? to : from, step, 0.5, end);
    exponential_step(step, 1, from, halfway, to);
    return {&halfway, &halfway};
}

}  // namespace

Integrator verlet_integrator() { return {advance_verlet, needs_start, false, 2, true}; }

}  // namespace mote
