// Position Verlet: drift half a step, read the forces there, and take the whole step under them.
// It carries a velocity, because 2x − x_prev loses a small step's displacement to rounding.

#include "integrators/exact_flight.hpp"
#include "integrators/integrator.hpp"

namespace mote {
namespace {

MOTE_KERNEL void drift_halfway(const Step& step, const Motion& from, Motion& to) {
    const LaneRange lanes = step.lanes;
    MOTE_INDEPENDENT
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
        to.position.set(i, from.position[i] + step.length[i] / 2 * from.velocity[i]);
        to.velocity.set(i, from.velocity[i]);
    }
}

/// Forces that read the velocity need it estimated halfway too, or the step is only first order.
bool needs_start(const ForceNeeds& needs) { return needs.velocity; }

StepPulls advance_verlet(const Advance& advance) {
    const auto [step, forces, from, to, start, end] = advance;
    if (needs_start(forces.needs())) {
        fly(step, 0.5, from, start, to);
    } else if (forces.needs().position) {
        drift_halfway(step, from, to);
    }
    const Pull& halfway =
        forces.evaluate(forces.needs().position || forces.needs().velocity ? to : from, step, 0.5, end);
    fly(step, 1, from, halfway, to);
    return {&halfway, &halfway};
}

}  // namespace

Integrator verlet_integrator() { return {advance_verlet, needs_start, false, 2, true}; }

}  // namespace mote
