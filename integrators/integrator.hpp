#pragma once

#include <array>
#include <string_view>

#include "core/particles/dynamics.hpp"

namespace mote {

/// An integrator's arguments for one substep without collisions, from the state `from` to the state `to`.
struct IntegratorInput {
    const Substep& step;
    ForceEvaluator& forces;
    const MotionState& from;
    MotionState& to;
    const ForceAccumulator& start;  ///< The forces at `from`; valid only if `needs_start` is true.
    ForceAccumulator& end;          ///< Storage for forces evaluated during the step.
};

/// Two force evaluations whose mean stands for the whole step. Contacts are solved under that mean.
struct StepForces {
    const ForceAccumulator* first;
    const ForceAccumulator* last;

    Vec3 mean_acceleration(std::size_t i) const { return (first->acceleration[i] + last->acceleration[i]) * 0.5; }
    double mean_drag(std::size_t i) const { return (first->drag[i] + last->drag[i]) / 2; }
};

/// A time integration scheme: its step function, and the properties that callers plan their steps by.
struct Integrator {
    StepForces (*advance)(const IntegratorInput& advance);
    bool (*needs_start)(const ForceNeeds& needs);
    /// True if StepForces::last holds the forces at the step's end, and so serves as the next step's start (FSAL).
    bool is_first_same_as_last;
    /// The force evaluations in a step, counting `start`, if the forces depend on position and velocity.
    int stages;
    /// True if linear drag is solved exactly, so that no drag rate limits the step.
    bool solves_drag;
};

inline bool always_needs_start(const ForceNeeds& /*needs*/) { return true; }

Integrator euler_integrator();
Integrator semi_implicit_euler_integrator();
Integrator verlet_integrator();
Integrator velocity_verlet_integrator();
Integrator rk4_integrator();

enum class IntegratorType { euler, semi_implicit_euler, verlet, velocity_verlet, rk4 };

constexpr auto choice_names(IntegratorType /*tag*/) {
    return std::to_array<std::string_view>({"euler", "semi_implicit_euler", "verlet", "velocity_verlet", "rk4"});
}

inline Integrator make_integrator(IntegratorType type) {
    constexpr std::array makers{euler_integrator, semi_implicit_euler_integrator, verlet_integrator,
                                velocity_verlet_integrator, rk4_integrator};
    return makers.at(static_cast<std::size_t>(type))();
}

}  // namespace mote
