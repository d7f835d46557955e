#pragma once

#include <vector>

#include "sim/colliders/contact/contact_solver.hpp"

namespace mote {

/// A particle that a MeshSolver takes through a step.
struct MeshParticle {
    enum class Status : std::uint8_t {
        unfinished,
        given_up,
        /// The integrator's path touches nothing of this mesh.
        clear,
        /// The particle has kept to one face along one path. Other colliders may yet be in its way.
        slid,
        /// The particle has had events, and no other collider is in its way.
        solved
    };

    std::size_t lane;
    CollidingParticle particle;
    ExternalForces external_forces;
    double radius;
    std::uint32_t face;  ///< The face that supports it, or `unknown_face` in flight.

    Status status = Status::unfinished;
    bool has_events = false, is_grounded = false;
    std::optional<Vec3> rubbed_surface{};
};

/// What the SIMD paths for still and for moving meshes share. Each takes many particles through one step together, in
/// rounds. In each round every particle plans a flight or a slide, the paths are swept against the triangles near them,
/// and each particle moves to its first event: an impact, or the edge of its face.
///
/// They follow the ContactSolver's rules, but for one face at a time, or two in a still valley. A particle that needs
/// more, or that meets another collider, is given up, and the ContactSolver must take its step from the start.
class MeshSolver {
public:
    using Status = MeshParticle::Status;

    /// The step, and all the colliders that the particles meet, which include the mesh.
    struct Step {
        double time, seconds;
        ColliderSpan colliders;
        bool has_fixed_radii;
    };

    /// Returns the impacts that are to be reported, with their lanes. Some may be of particles that were given up.
    std::span<const std::pair<std::size_t, Impact>> impacts() const { return impacts_; }

protected:
    MeshSolver(const Collider& mesh, const Step& step);

    const Step& step() const { return step_; }
    /// Returns the instant that is `elapsed` seconds into the step.
    SweepInstant instant(const MeshParticle& particle, double elapsed) const {
        return SweepInstant::leaving(step_.time, particle.radius).after(elapsed);
    }
    /// True only if a segment is sure to hit none of the other colliders.
    bool misses_others(const SweepSegment& segment) const;
    /// Counts and logs an impact, from which the particle leaves with `velocity`.
    void record_impact(MeshParticle& particle, const ImpactResponse& response, double elapsed, const Vec3& position,
                       const ContactPoint& contact_point, const Vec3& velocity);
    ContactSolver::Outcome outcome_at(const MeshParticle& particle, const Vec3& position, const Vec3& velocity) const;

private:
    const Collider& mesh_;
    Step step_;
    bool can_sweep_others_;  // False if a step of theirs is more than one sweep segment.
    std::vector<std::pair<std::size_t, Impact>> impacts_;
};

}  // namespace mote
