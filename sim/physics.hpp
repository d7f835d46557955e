#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "forces/region.hpp"
#include "integrators/integrator.hpp"
#include "sim/colliders/obstacle.hpp"
#include "sim/mark_log.hpp"

namespace mote {

/// What acts on the particles of one emitter.
struct Physics {
    struct AppliedForce {
        const Force* force;
        const Region* region;  ///< Null for everywhere.
        ForceNeeds needs;      ///< Of both.
        std::uint64_t seed;
    };

    Integrator integrator{};
    Integrator part_integrator{};    ///< For the parts of a step that is divided.
    bool is_textbook_euler = false;  ///< Then only quadratic drag divides a step.
    std::vector<AppliedForce> forces;
    ForceNeeds needs;
    std::shared_ptr<const Pull> uniform_pull;  ///< Null unless all particles always feel the same.
    bool is_steered = false;                   ///< See steering.hpp.
    std::vector<const Obstacle*> obstacles;
    MarkLog* marks = nullptr;   ///< Null unless one of them is painted on.
    bool has_movers = false;    ///< Among the obstacles.
    bool is_coupled = false;    ///< Its particles push one another.
    bool reads_radius = false;  ///< Some obstacle does.

    void use_integrator(IntegratorType type) {
        // Semi-implicit Euler gains or loses energy at each change of its step, so its parts are taken by Verlet.
        integrator = make_integrator(type);
        part_integrator = type == IntegratorType::semi_implicit_euler ? velocity_verlet_integrator() : integrator;
        is_textbook_euler = type == IntegratorType::euler;
    }

    /// The most stiffness that the forces add up to for any particle, at either end of a step.
    double most_stiffness(double begin, double end) const {
        if (needs.has_unknown_stiffness) return infinity;
        double sum = 0;
        for (std::size_t i = 0; needs.position && i < forces.size(); ++i)
            sum += greater(forces[i].force->most_stiffness(begin), forces[i].force->most_stiffness(end));
        return sum;
    }

    /// The most that the forces' quadratic drag adds up to, at either end of a step.
    double quadratic_drag(double begin, double end) const {
        double sum = 0;
        for (std::size_t i = 0; needs.quadratic && i < forces.size(); ++i)
            sum += greater(forces[i].force->quadratic_drag(begin), forces[i].force->quadratic_drag(end));
        return sum;
    }
};

}  // namespace mote
