#pragma once

#include <vector>

#include "core/geometry/closest_point.hpp"
#include "sim/colliders/batched/mesh_solver.hpp"
#include "sim/colliders/batched/moving_face_slide.hpp"
#include "sim/colliders/batched/moving_triangles.hpp"

namespace mote {

/// The SIMD path for a mesh that moves or deforms. It gives up a particle that meets an edge or two faces at once, or
/// that lifts off.
class MovingMeshSolver : public MeshSolver {
public:
    /// A particle on its way through the step.
    struct Mover : MeshParticle {
        Mover(const MeshParticle& own, const HermitePath& trial) : MeshParticle(own), path(trial) {}

        /// It begins as the integrator's path. Afterward its start is the particle's state.
        HermitePath path;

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

    MovingMeshSolver(const Collider& mesh, const Step& step, const MeshMotion& motion)
        : MeshSolver(mesh, step), mesh_(mesh), motion_(motion) {}

    /// Leaves no mover unfinished. The movers' logs are not written, and one that would paint is given up.
    void solve(std::span<Mover> movers);

    /// Returns what has become of a mover that is solved.
    ContactSolver::Outcome outcome(const Mover& mover) const {
        return outcome_at(mover, mover.path.start, mover.path.first_velocity);
    }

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
    std::vector<Mover*> sliding_, flying_, to_sweep_, planned_, at_events_;
    std::vector<Pair> pairs_;
};

}  // namespace mote
