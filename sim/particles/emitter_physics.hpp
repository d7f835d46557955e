#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "forces/region.hpp"
#include "integrators/integrator.hpp"
#include "sim/colliders/collider.hpp"
#include "sim/colliders/paint_mark_log.hpp"

namespace mote {

/// What acts on the particles of one emitter.
struct EmitterPhysics {
    struct AppliedForce {
        const Force* force;
        const Region* region;  ///< Null for everywhere.
        ForceNeeds needs;      ///< Of both.
        std::uint64_t seed;
    };

    Integrator integrator{};
    Integrator subdivision_integrator{};  ///< For the parts of a step that is divided.
    bool is_explicit_euler = false;       ///< Then only quadratic drag divides a step.
    std::vector<AppliedForce> forces;
    ForceNeeds needs;
    std::shared_ptr<const ForceAccumulator> uniform_forces;  ///< Null unless all particles always feel the same.
    bool has_kinematic_motion = false;                       ///< See steering.hpp.
    std::vector<const Collider*> colliders;
    PaintMarkLog* marks = nullptr;      ///< Null unless one of them is painted on.
    bool has_moving_colliders = false;  ///< Among the obstacles.
    bool is_coupled = false;            ///< Its particles push one another.
    bool reads_radius = false;          ///< Some obstacle does.

    void use_integrator(IntegratorType type) {
        // Semi-implicit Euler gains or loses energy at each change of its step, so its parts are taken by Verlet.
        integrator = make_integrator(type);
        subdivision_integrator =
            type == IntegratorType::semi_implicit_euler ? velocity_verlet_integrator() : integrator;
        is_explicit_euler = type == IntegratorType::euler;
    }

    /// The most stiffness that the forces add up to for any particle, at either end of a step.
    double max_stiffness(double begin, double end) const {
        if (needs.has_unknown_stiffness) return infinity;
        double sum = 0;
        for (std::size_t i = 0; needs.position && i < forces.size(); ++i)
            sum += max(forces[i].force->max_stiffness(begin), forces[i].force->max_stiffness(end));
        return sum;
    }

    /// The most that the forces' quadratic drag adds up to, at either end of a step.
    double quadratic_drag(double begin, double end) const {
        double sum = 0;
        for (std::size_t i = 0; needs.quadratic && i < forces.size(); ++i)
            sum += max(forces[i].force->quadratic_drag(begin), forces[i].force->quadratic_drag(end));
        return sum;
    }
};

}  // namespace mote
