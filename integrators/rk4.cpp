// The classical fourth-order Runge-Kutta method. It evaluates the forces four times a step: at the start, twice at the
// middle and at the end. It is not symplectic, so an oscillator slowly loses energy. Drag is integrated explicitly, so
// its rate limits the step.

#include "core/simd/kernel.hpp"
#include "integrators/integrator.hpp"

namespace mote {
namespace {

MOTE_KERNEL void copy_lanes(LaneRange lanes, const MotionState& from, MotionState& to) {
    MOTE_IVDEP
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) to.copy_lane(i, from, i);
}

/// Adds `weight` times the step's change at the derivative of `probe` to the result. It then sets `probe` to the start
/// state plus `reach` times that change, for the next stage.
MOTE_KERNEL void add_stage(const IntegratorInput& advance, const ForceAccumulator& accumulator, double weight,
                           double reach, MotionState& probe) {
    const auto [step, forces, from, to, start, end] = advance;
    const LaneRange lanes = step.lanes;
    MOTE_IVDEP
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
        const Vec3 move = step.length[i] * probe.velocity[i];
        const Vec3 kick = step.length[i] * accumulator.total(i, probe.velocity[i]);
        to.position.add(i, weight * move);
        to.velocity.add(i, weight * kick);
        probe.position.set(i, from.position[i] + reach * move);
        probe.velocity.set(i, from.velocity[i] + reach * kick);
    }
}

StepForces advance_rk4(const IntegratorInput& advance) {
    const auto [step, forces, from, to, start, end] = advance;
    MotionState probe;
    copy_lanes(step.lanes, from, probe);
    copy_lanes(step.lanes, from, to);
    add_stage(advance, start, 1.0 / 6, 0.5, probe);
    add_stage(advance, forces.evaluate(probe, step, 0.5, end), 1.0 / 3, 0.5, probe);
    add_stage(advance, forces.evaluate(probe, step, 0.5, end), 1.0 / 3, 1, probe);
    const ForceAccumulator& last = forces.evaluate(probe, step, 1, end);
    add_stage(advance, last, 1.0 / 6, 0, probe);
    return {&start, &last};
}

}  // namespace

Integrator rk4_integrator() { return {advance_rk4, always_needs_start, false, 4, false}; }

}  // namespace mote
