#pragma once

#include "sim/colliders/batched/mesh_solver.hpp"
#include "sim/colliders/batched/still_triangles.hpp"
#include "sim/colliders/shapes/mesh_collider.hpp"

namespace mote {

/// The SIMD path for particles that slide on a still mesh or box: over its faces, in hops from one to the next, and
/// along the valley between two. It gives up a particle that friction stops, or that reaches the end of a valley.
class StillMeshSolver : public MeshSolver {
public:
    /// The triangles that lie within a swept box in world space, as a range of the solver's list.
    struct Neighbourhood {
        Vec3 from, along, reach;
        double inverse_length_squared;
        std::size_t begin, end;

        /// Returns the least reach, by axis, with which the box would hold a point.
        Vec3 reach_to(const Vec3& point) const {
            const double share = dot(point - from, along) * inverse_length_squared;
            return abs(point - from - along * min(max(share, 0.0), 1.0));
        }
    };

    /// A particle on its way through the step.
    struct Mover : MeshParticle {
        Mover(const MeshParticle& own, const Vec3& start, const Vec3& first_velocity, const Vec3& own_trial_end)
            : MeshParticle(own), position(start), velocity(first_velocity), trial_end(own_trial_end) {}

        /// Returns the face that supports it, or `unknown_face` if none or two do.
        std::uint32_t sole_face() const { return second_face == unknown_face ? face : unknown_face; }

        Vec3 position, velocity;
        Vec3 trial_end;                            ///< Where the integrator has put it.
        std::uint32_t second_face = unknown_face;  ///< In a valley, this face supports it too.
        bool is_bridging = false;  ///< The arc is the gap between the end of its flight and `trial_end`.
        double elapsed = 0;
        double face_size_squared = 0;  ///< That of an edge of the last face that it has been on.
        std::optional<Neighbourhood> neighbourhood{};

        // These describe the place of its last contact, and the one or two faces that it has touched there.
        Vec3 touched_at;
        std::uint32_t touched_face = unknown_face, touched_before = unknown_face;
        int impacts_in_place = 0;

        // The rest describe the present round.
        BezierArc arc;
        Vec3 acceleration, last_velocity;
        double seconds, exit_u, hit_u;
        std::uint32_t hit_face;
    };

    /// `may_rest` is true if particles that have stopped cannot be put to sleep.
    StillMeshSolver(const MeshCollider& mesh, const Step& step, bool may_rest)
        : MeshSolver(mesh, step), mesh_(mesh), may_rest_(may_rest) {}

    /// Leaves no mover unfinished. A face that is unknown at first is searched for. The movers' logs are not written.
    void solve(std::span<Mover> movers);

    /// Returns what has become of a mover that is solved. One that has been supported belongs to the mesh even if it
    /// ends in flight, since it is most likely about to land on the next face.
    ContactSolver::Outcome outcome(const Mover& mover) const;

private:
    /// A triangle that a mover's arc may touch.
    struct Pair {
        Mover* mover;
        std::uint32_t triangle;
    };
    /// The lists and batches of a step, whose memory serves the next.
    struct Workspace {
        std::vector<Mover*> unfinished;
        std::vector<Pair> supports, pairs;
        std::vector<std::uint32_t> triangles;
        ArcPlanBatch plans{};
        TriangleArcBatch sweeps{};
    };

    static Workspace& thread_workspace();
    std::span<const std::uint32_t> triangles_in(const Neighbourhood& near) const {
        return std::span(work_.triangles).subspan(near.begin, near.end - near.begin);
    }
    void find_faces(Mover& mover);
    void search(Mover& mover, const BezierArc& arc);

    /// These are the stages of a round.
    void plan();
    void set_support(Mover& mover, std::size_t i);
    void accept_plan(Mover& mover, std::size_t i);
    void find_pairs(Mover& mover);
    void sweep_pairs();
    void move(Mover& mover);
    void finish_flight(Mover& mover);
    void resolve_impact(Mover& mover);

    const MeshCollider& mesh_;
    bool may_rest_;
    Workspace& work_ = thread_workspace();
};

}  // namespace mote
