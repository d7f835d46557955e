#include "sim/step_control.hpp"

#include "core/kernel.hpp"
#include "integrators/exact_flight.hpp"
#include "sim/coupling.hpp"

namespace mote {
namespace {

/// Quadratic drag changes its own rate as it slows a particle. This is the most for that change over a step, times the
/// step.
constexpr double largest_drag_change = 0.005;

// Each of these lowers `room`, which is below 0 for a step that is too long. A NaN leaves it, and is reported later.

/// Under strong drag a force moves a particle less far in a step, so the step may be longer.
MOTE_KERNEL void limit_by_stiffness(const Step& step, const Lanes<double>& stiffness, const Lanes<double>& drag,
                                    Lanes<float>& room) {
    const LaneRange lanes = step.lanes;
    MOTE_INDEPENDENT
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
        const double h = step.length[i];
        const double left = square(longest_phase_step) * (1 + drag[i] * h / 2) - stiffness[i] * h * h;
        room[i] = left < 0 ? -1 : room[i];
    }
}

MOTE_KERNEL void limit_by_drag(const Step& step, const Lanes<double>& drag, Lanes<float>& room) {
    const LaneRange lanes = step.lanes;
    MOTE_INDEPENDENT
    for (std::size_t i = lanes.begin; i < lanes.end; ++i)
        room[i] = drag[i] * step.length[i] > longest_drag_step ? -1 : room[i];
}

MOTE_KERNEL void limit_by_quadratic_drag(const Step& step, const Motion& from, const Pull& start, double quadratic,
                                         Lanes<float>& room) {
    const LaneRange lanes = step.lanes;
    MOTE_INDEPENDENT
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
        const double change = quadratic * length(start.total(i, from.velocity[i])) * square(step.length[i]);
        room[i] = change > largest_drag_change ? -1 : room[i];
    }
}

bool is_stiff(const Physics& physics, const Step& step) {
    return !physics.is_textbook_euler &&
           physics.most_stiffness(step.begin, step.end) * square(step.end - step.begin) > square(longest_phase_step);
}

bool has_explicit_drag(const Physics& physics, const Integrator& integrator) {
    return !physics.is_textbook_euler && !integrator.solves_drag;
}

}  // namespace

bool may_need_division(const Physics& physics, const Integrator& integrator, const Step& step) {
    return step.end - step.begin > 2 * shortest_step &&
           (physics.needs.quadratic || has_explicit_drag(physics, integrator) || is_stiff(physics, step));
}

bool flag_long_steps(const Physics& physics, const Integrator& integrator, const Block& block, BlockForces& forces,
                     const Stride& trial, const Pull& start, LaneFlags& flags) {
    const auto& [step, pulls, from, to] = trial;
    const LaneRange lanes = step.lanes;
    Lanes<float> room;
    std::fill_n(room.data() + lanes.begin, lanes.size(), 0.0F);
    if (is_stiff(physics, step)) {
        Lanes<double> stiffness;
        if (physics.needs.has_unknown_stiffness && !integrator.ends_with_pull) {
            // A stiff force met in the middle of the trial may have thrown the particle back to where it is weak, so it
            // is read where the first pull alone would lead.
            Motion ahead;
            fly(step, 1, from, start, ahead);
            Pull storage;
            forces.find_stiffness(step, from, ahead, start, forces.evaluate(ahead, step, 1, storage), stiffness);
        } else {
            forces.find_stiffness(step, from, to, start, *pulls.last, stiffness);
        }
        limit_by_stiffness(step, stiffness, pulls.first->drag, room);
    }
    if (has_explicit_drag(physics, integrator)) limit_by_drag(step, pulls.first->drag, room);
    if (const double quadratic = physics.quadratic_drag(step.begin, step.end); quadratic > 0)
        limit_by_quadratic_drag(step, from, start, quadratic, room);

    unsigned count = 0;
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) count += room[i] < 0 ? 1 : 0;
    if (count == 0) return false;
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) {
        const bool is_idle = block.footing[i] == asleep || is_dead(block.death[i], step.begin_of(i));
        flags[i] = room[i] < 0 && !is_idle ? 1 : 0;
    }
    return true;
}

Error forces_too_stiff(const Emitter& emitter) {
    return {
        "the forces on emitter '{}' need over {:.2g} steps a second; lower a tether's 'stiffness' or 'damping' or "
        "raise the 'mass', raise an attractor's 'softening', or weaken the forces",
        emitter.name(), most_steps_a_second};
}

}  // namespace mote
