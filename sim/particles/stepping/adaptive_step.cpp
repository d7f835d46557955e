#include "sim/particles/stepping/adaptive_step.hpp"

#include "core/simd/kernel.hpp"
#include "integrators/exponential_step.hpp"
#include "sim/particles/solver_limits.hpp"

namespace mote {
namespace {

/// Quadratic drag changes its own rate as it slows a particle. This is the upper limit on that change over a step,
/// multiplied by the step's length.
constexpr double max_drag_change = 0.005;

// Each kernel below sets `margin` to -1 in the lanes whose step is too long. A NaN leaves the margin unchanged, and is
// reported at the end of the frame.

/// Under strong drag a force moves a particle less far in a step, so the step may be longer.
MOTE_KERNEL void limit_by_stiffness(const Substep& step, const Lanes<double>& stiffness, const Lanes<double>& drag,
                                    Lanes<float>& margin) {
    const LaneRange lanes = step.lanes;
    MOTE_IVDEP
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
        const double h = step.length[i];
        const double left = square(max_phase_step) * (1 + drag[i] * h / 2) - stiffness[i] * h * h;
        margin[i] = left < 0 ? -1 : margin[i];
    }
}

MOTE_KERNEL void limit_by_drag(const Substep& step, const Lanes<double>& drag, Lanes<float>& margin) {
    const LaneRange lanes = step.lanes;
    MOTE_IVDEP
    for (std::size_t i = lanes.begin; i < lanes.end; ++i)
        margin[i] = drag[i] * step.length[i] > max_drag_step ? -1 : margin[i];
}

MOTE_KERNEL void limit_by_quadratic_drag(const Substep& step, const MotionState& from, const ForceAccumulator& start,
                                         const Lanes<double>& quadratic, Lanes<float>& margin) {
    const LaneRange lanes = step.lanes;
    MOTE_IVDEP
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
        const double change = quadratic[i] * length(start.total(i, from.velocity[i])) * square(step.length[i]);
        margin[i] = change > max_drag_change ? -1 : margin[i];
    }
}

bool is_stiff(const EmitterPhysics& physics, const Substep& step) {
    return !physics.is_explicit_euler &&
           physics.max_stiffness(step.begin, step.end) * square(step.end - step.begin) > square(max_phase_step);
}

bool has_explicit_drag(const EmitterPhysics& physics, const Integrator& integrator) {
    return !physics.is_explicit_euler && !integrator.solves_drag;
}

}  // namespace

bool may_need_subdivision(const EmitterPhysics& physics, const Integrator& integrator, const Substep& step) {
    return step.end - step.begin > 2 * min_step &&
           (physics.needs.quadratic || has_explicit_drag(physics, integrator) || is_stiff(physics, step));
}

bool flag_long_steps(const EmitterPhysics& physics, const Integrator& integrator, const ParticleBlock& block,
                     BlockForces& forces, const TrialStep& trial, const ForceAccumulator& start, LaneFlags& flags) {
    const auto& [step, step_forces, from, to] = trial;
    const LaneRange lanes = step.lanes;
    Lanes<float> margin;
    std::fill_n(margin.data() + lanes.begin, lanes.size(), 0.0F);
    if (is_stiff(physics, step)) {
        Lanes<double> stiffness;
        if (physics.needs.has_unknown_stiffness && !integrator.is_first_same_as_last) {
            // A stiff force met in the middle of the trial may have thrown the particle back to where it is weak, so
            // the stiffness is measured where the starting forces alone would lead.
            MotionState ahead;
            exponential_step(step, 1, from, start, ahead);
            ForceAccumulator storage;
            forces.find_stiffness(step, from, ahead, start, forces.evaluate(ahead, step, 1, storage), stiffness);
        } else {
            forces.find_stiffness(step, from, to, start, *step_forces.last, stiffness);
        }
        limit_by_stiffness(step, stiffness, step_forces.first->drag, margin);
    }
    if (has_explicit_drag(physics, integrator)) limit_by_drag(step, step_forces.first->drag, margin);
    if (physics.quadratic_drag(step.begin, step.end) > 0) {
        Lanes<double> quadratic;
        forces.find_quadratic_drag(from, step, quadratic);
        limit_by_quadratic_drag(step, from, start, quadratic, margin);
    }

    unsigned count = 0;
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) count += margin[i] < 0 ? 1 : 0;
    if (count == 0) return false;
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
        const bool is_idle = block.support_state[i] == asleep || is_dead(block.death[i], step.begin_of(i));
        flags[i] = margin[i] < 0 && !is_idle ? 1 : 0;
    }
    return true;
}

Error forces_too_stiff(const Emitter& emitter) {
    return {
        "the forces on emitter '{}' need over {:.2g} steps a second; lower a tether's 'stiffness' or 'damping' or "
        "raise the 'mass', raise an attractor's 'softening', or weaken the forces",
        emitter.name(), max_steps_per_second};
}

}  // namespace mote
