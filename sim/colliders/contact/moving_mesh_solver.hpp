#pragma once

#include <vector>

#include "core/geometry/closest_point.hpp"
#include "sim/colliders/contact/contact_solver.hpp"
#include "sim/colliders/contact/moving_face_slide.hpp"
#include "sim/colliders/contact/moving_triangles.hpp"

namespace mote {

/// The SIMD path for a mesh that moves or deforms. It takes many particles through one step together, in rounds. In
/// each round every particle plans a flight or a slide, the paths are swept against the triangles near them, and each
/// particle moves to its first event: an impact, or the edge of its face.
///
/// It follows the ContactSolver's rules, but for one face at a time. A particle that meets an edge, two faces at once
/// or another collider, or that lifts off, is given up, and the ContactSolver must take its step from the start.
class MovingMeshSolver {
public:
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

    /// A particle on its way through the step.
    struct Mover {
        Mover(std::size_t own_lane, const CollidingParticle& own, const ExternalForces& forces, double own_radius,
              const HermitePath& trial, std::uint32_t support)
            : lane(own_lane), particle(own), external_forces(forces), radius(own_radius), path(trial), face(support) {}

        std::size_t lane;
        CollidingParticle particle;
        ExternalForces external_forces;
        double radius;
        /// It begins as the integrator's path. Afterward its start is the particle's state.
        HermitePath path;
        std::uint32_t face;  ///< The face that supports it, or `unknown_face` in flight.

        Status status = Status::unfinished;
        bool has_events = false, is_grounded = false;
        std::optional<Vec3> rubbed_surface{};

        // The rest describe the present round.
        Vec3 acceleration{};
        bool is_trial = true;       ///< The path is the integrator's.
        bool is_ballistic = false;  ///< The path is the flight under the step's mean forces.
        bool is_short = false;      ///< The slide must follow friction in short parts.
        bool may_exit = false;      ///< The slide ends beyond its triangle.
        double event_u = no_hit;
        std::uint32_t event_triangle = 0;
        bool is_event_certain = false;
    };

    /// `colliders` are all that the particles meet, and include `mesh`. The step starts at `time`.
    MovingMeshSolver(const Collider& mesh, const MeshMotion& motion, ColliderSpan colliders, double time);

    /// Leaves no mover unfinished. The movers' logs are not written, and one that would paint is given up.
    void solve(std::span<Mover> movers);

    /// Returns what has become of a mover that is solved.
    ContactSolver::Outcome outcome(const Mover& mover) const;
    /// Returns the impacts that are to be reported, with their movers' lanes. Some may be of movers that were given up.
    std::span<const std::pair<std::size_t, Impact>> impacts() const { return impacts_; }

private:
    /// A triangle that a mover's path may touch, or the one that supports it and that it may leave.
    struct Pair {
        Mover* mover;
        std::uint32_t triangle;
        bool is_support;
    };

    /// These are the stages of a round. Each takes the movers that the one before has listed for it.
    void plan_slides();
    void plan_flights();
    void find_pairs();
    void sweep_pairs();
    void move();
    void resolve_events();

    double contact_radius(const Mover& mover) const { return mesh_.reads_radius() ? mover.radius : 0; }
    void accept_slide(Mover& mover, const TriangleSlideBatch& batch, std::size_t i);
    bool is_clear_of_mesh(const Mover& mover) const;
    void advance(Mover& mover, double u);
    void resolve_impact(Mover& mover, const ColliderFace& face, const ContactPoint& contact_point);
    SweepSegment segment_of(const Mover& mover, double u, const Vec3& end) const;

    const Collider& mesh_;
    const MeshMotion& motion_;
    ColliderSpan colliders_;
    double time_;
    bool is_all_smooth_;  // If false, the other colliders cannot be swept, and a mover with an event is given up.
    std::vector<Mover*> sliding_, flying_, to_sweep_, planned_, at_events_;
    std::vector<Pair> pairs_;
    std::vector<std::pair<std::size_t, Impact>> impacts_;
};

}  // namespace mote
