#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/math/random.hpp"
#include "forces/force_script.hpp"
#include "forces/region.hpp"
#include "integrators/integrator.hpp"
#include "sim/colliders/collider.hpp"
#include "sim/colliders/paint_mark_log.hpp"
#include "sim/world.hpp"

namespace mote {

class PathLog;

/// The integrator, forces and colliders that act on the particles of one emitter.
struct EmitterPhysics {
    /// A force with its region and random seed.
    struct AppliedForce {
        const Force* force;
        const Region* region;  ///< Null if the force acts everywhere.
        ForceNeeds needs;      ///< What the force and the region together read.
        std::uint64_t seed;
        const Script* weight = nullptr;

        bool is_confined() const { return region != nullptr || weight != nullptr; }
    };

    Integrator integrator{};
    Integrator subdivision_integrator{};  ///< Takes the parts of a subdivided step.
    bool is_explicit_euler = false;       ///< If true, only quadratic drag divides a step.
    std::vector<AppliedForce> forces;
    ForceNeeds needs;
    /// Null unless the forces are equal for all particles and times.
    std::shared_ptr<const ForceAccumulator> uniform_forces;
    bool has_kinematic_motion = false;  ///< See kinematic_motion.hpp.
    std::vector<const Collider*> colliders;
    const World* world = nullptr;       ///< Scripts measure distances to all its colliders.
    PaintMarkLog* marks = nullptr;      ///< Null unless one of the colliders can be painted.
    PathLog* paths = nullptr;           ///< Null unless the particles are the source of a gas.
    bool has_moving_colliders = false;  ///< True if any of `colliders` moves.
    bool is_coupled = false;            ///< True if the particles exert forces on one another.
    bool reads_radius = false;          ///< True if a collider reads the particles' radius.

    /// For whitewater, the stored column that is not 0 while a particle feels no force.
    std::optional<std::size_t> afloat_column;

    void use_integrator(IntegratorType type) {
        // Semi-implicit Euler gains or loses energy at each change of its step, so its parts are taken by Verlet.
        integrator = make_integrator(type);
        subdivision_integrator =
            type == IntegratorType::semi_implicit_euler ? velocity_verlet_integrator() : integrator;
        is_explicit_euler = type == IntegratorType::euler;
    }

    /// Returns an upper bound on the forces' total stiffness for any particle, at either end of a step.
    double max_stiffness(double begin, double end) const {
        if (needs.has_unknown_stiffness) return infinity;
        double sum = 0;
        for (std::size_t i = 0; needs.position && i < forces.size(); ++i) {
            const double own = max(forces[i].force->max_stiffness(begin), forces[i].force->max_stiffness(end));
            if (own > 0 && forces[i].weight != nullptr) return infinity;  // A weight may be of any size.
            sum += own;
        }
        return sum;
    }

    /// Returns the forces' total quadratic drag, before any weights, at either end of a step.
    double quadratic_drag(double begin, double end) const {
        double sum = 0;
        for (std::size_t i = 0; needs.quadratic && i < forces.size(); ++i)
            sum += max(forces[i].force->quadratic_drag(begin), forces[i].force->quadratic_drag(end));
        return sum;
    }
};

/// `force` is the entry's own, or the copy of it that is bound to a simulation's gas.
inline EmitterPhysics::AppliedForce applied_force(const World::NamedForce& entry, const Force& force) {
    ForceNeeds needs = force.needs() | (entry.region ? entry.region->needs() : ForceNeeds{});
    if (entry.weight) needs = needs | script_needs(entry.weight) | ForceNeeds{.identity = true};
    return {&force, entry.region ? &*entry.region : nullptr, needs, named_seed(entry.seed, entry.name),
            entry.weight ? &entry.weight : nullptr};
}

}  // namespace mote
