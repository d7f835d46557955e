#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/params/placed_codecs.hpp"
#include "core/params/registry.hpp"
#include "core/particles/dynamics.hpp"
#include "core/script/machine.hpp"
#include "forces/air_flow.hpp"

namespace mote {

/// The per-lane data that forces may read besides position and velocity. Each is set only if a force needs it.
struct ParticleProperties {
    Lanes<double> mass;
    Lanes<double> birth, death;
    Lanes<std::uint64_t> key;                ///< An id that is unique in the scene, and keys random samples.
    const ScriptHost* attributes = nullptr;  ///< The block's other attributes.
    const Lanes<std::size_t>* attribute_lanes =
        nullptr;  ///< If set, the lane of `attributes` that each lane here stands for.
};

/// The input of a force evaluation: some lanes of a block, at one moment of a step.
struct ForceInput {
    const MotionState& motion;
    const ParticleProperties& properties;
    const Substep& step;
    LaneRange lanes;
    double time;
    std::uint64_t seed;  ///< Derived from the scene's seed and the force's name.
};

/// A ball that kills the particles that enter it.
struct KillSphere {
    Vec3 centre;
    double radius;
};

/// A step may advance the phase of the quickest oscillation that the forces drive by this many radians, a twentieth of
/// a period. The Verlet methods then keep its energy within 3%.
inline constexpr double max_phase_step = 0.3;

/// How the members of a flock steer by their neighbours, at one time.
struct FlockRules {
    double radius, alignment, cohesion, separation;
};

/// The interface of a scene's forces, which act on a block of particles at a time.
class Force {
public:
    virtual ~Force() = default;
    virtual void declare(Fields& fields) = 0;

    /// Finds the attributes that it reads, among those of the emitters that it acts on. Throws SceneError.
    virtual void link(const ScriptScope& /*scope*/, const std::string& /*name*/) {}
    /// Returns the name of an attribute without which a particle does not feel it, or nothing.
    virtual std::string_view required_attribute() const { return ""; }

    /// Returns the gas whose flow it reads, if any. Each simulation then uses `in_air` instead, with its own flow.
    virtual std::optional<std::size_t> gas() const { return std::nullopt; }
    virtual std::unique_ptr<Force> in_air(const AirFlow& /*flow*/) const { return nullptr; }

    /// True for the push of air, which cloth feels by the way that it faces.
    virtual bool is_aerodynamic() const { return false; }

    virtual ForceNeeds needs() const = 0;
    /// Adds this force to each lane of the accumulator. It takes a whole block, so that the loop inside can vectorise.
    virtual void add_to(const ForceInput& input, ForceAccumulator& accumulator) const = 0;

    /// For a force that `advects`, adds the mean velocity with which it moves each lane over the step, apart from the
    /// particle's own. `weight` is how much of the force each lane feels.
    virtual void add_flow(const ForceInput& /*input*/, const Lanes<double>& /*weight*/, Vec3Lanes& /*flow*/) const {}
    /// Returns how fast the force's drag rate grows with speed, in 1/m.
    virtual double quadratic_drag(double /*time*/) const { return 0; }
    /// A force's stiffness is the square of the angular frequency that a step has to follow, in 1/s². This is the most
    /// that any particle can feel.
    virtual double max_stiffness(double /*time*/) const { return 0; }
    /// Adds the stiffness that each lane feels on the straight path from its position to its position in `ends`.
    virtual void add_stiffness(const ForceInput& input, const Vec3Lanes& /*ends*/, Lanes<double>& stiffness) const {
        const double most = max_stiffness(input.time);
        for (std::size_t i = input.lanes.begin; i < input.lanes.end; ++i) stiffness[i] += most;
    }

    virtual std::optional<KillSphere> kill_sphere(double /*time*/) const { return std::nullopt; }
    /// If it returns rules, the simulation works out each particle's steering before each substep; see
    /// `flock_steering`.
    virtual std::optional<FlockRules> flock_rules(double /*time*/) const { return std::nullopt; }
};

/// Returns the needs that follow from whether these settings are animated.
template <class... T>
ForceNeeds animation_needs(const T&... settings) {
    return {.time = (settings.varies() || ...), .jumps = (settings.jumps() || ...)};
}

/// Returns the needs of a force that is evaluated in the coordinates of its effect.
inline ForceNeeds placement_needs(const Placement& placement) {
    return {.time = placement.moves(), .jumps = placement.jumps()};
}

/// Returns the hidden attributes in which each particle keeps the acceleration and the drag rate of the flock of that
/// name.
inline std::array<ScriptVariable, 2> flock_steering(const std::string& name) {
    return {{{name + " acceleration", ScriptVariable::Source::custom, 3}, {name + " drag"}}};
}

TypeEntry<Force> gravity_type();
TypeEntry<Force> push_type();
TypeEntry<Force> drag_type();
TypeEntry<Force> wind_type();
TypeEntry<Force> water_type();
TypeEntry<Force> tether_type();
TypeEntry<Force> attractor_type();
TypeEntry<Force> vortex_type();
TypeEntry<Force> orbit_type();
TypeEntry<Force> noise_type();
TypeEntry<Force> curl_noise_type();
TypeEntry<Force> drift_type();
TypeEntry<Force> field_type();
TypeEntry<Force> formula_type();
TypeEntry<Force> goal_type();
TypeEntry<Force> path_type();
TypeEntry<Force> flock_type();

inline std::vector<TypeEntry<Force>> force_types() {
    return {gravity_type(),   push_type(),    drag_type(),  wind_type(),  water_type(),      tether_type(),
            attractor_type(), vortex_type(),  orbit_type(), noise_type(), curl_noise_type(), drift_type(),
            field_type(),     formula_type(), goal_type(),  path_type(),  flock_type()};
}

}  // namespace mote
