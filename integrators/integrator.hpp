#pragma once

#include <array>
#include <string_view>

#include "core/particles/dynamics.hpp"

namespace mote {

/// One substep of free flight, from `from` to `to`.
struct IntegratorInput {
    const Substep& step;
    ForceEvaluator& forces;
    const MotionState& from;
    MotionState& to;
    const ForceAccumulator& start;  ///< The pull on `from`; valid only if the integrator asked for it.
    ForceAccumulator& end;          ///< Storage for a pull found on the way.
};

/// Two pulls whose mean stands for the whole step. Contacts are solved under that mean.
struct StepForces {
    const ForceAccumulator* first;
    const ForceAccumulator* last;

    Vec3 mean_acceleration(std::size_t i) const { return (first->acceleration[i] + last->acceleration[i]) * 0.5; }
    double mean_drag(std::size_t i) const { return (first->drag[i] + last->drag[i]) / 2; }
};

struct Integrator {
    StepForces (*advance)(const IntegratorInput& advance);
    bool (*needs_start)(const ForceNeeds& needs);
    /// Whether `last` is the pull at the step's end, and so serves as the next step's start.
    bool is_first_same_as_last;
    /// How many pulls a step takes, counting `start`, if they depend on position and velocity.
    int stages;
    /// Whether linear drag is solved exactly, so that no rate of it limits the step.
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
