#pragma once

// The kernels of StillMeshSolver. Each entry of a batch has its own triangle, in world space.

#include "sim/colliders/batched/contact_batch.hpp"
#include "sim/colliders/contact/contact_state.hpp"

namespace mote {

/// Returns 1 if a particle at this height over a plane lies in its skin and moves along it, or else 0.
inline double moves_along(const Vec3& normal, double height, const Vec3& position, const Vec3& velocity, double speed) {
    return truth_of(height > 0) * truth_of(height <= 1.01 * skin_at(position, normal)) *
           truth_of(is_tangential(velocity, normal, speed));
}

struct StillTriangles {
    BatchCorners corners;
    BatchVectors normal;

    Triangle operator[](std::size_t i) const { return {corners[i], normal[i]}; }
    void set(std::size_t i, const Triangle& triangle) {
        corners.set(i, triangle.corners);
        normal.set(i, triangle.normal);
    }
};

/// Plans each particle's next arc as `plan_on_static_faces` does for one face: a slide if the face supports it, and
/// otherwise a flight.
struct alignas(64) ArcPlanBatch {
    /// What holds for all the particles.
    struct Rules {
        double min_friction_step;
        double reach;   ///< A triangle that is farther than this from an arc cannot stop it.
        bool may_rest;  ///< Whether to plan for resting particles too, because they cannot be put to sleep.
    };

    BatchVectors position, velocity, acceleration;
    BatchNumbers drag, time_left, friction;
    StillTriangles triangles;  ///< The normal is zero for a particle that has no face.
    BatchNumbers side;         ///< 1 on the triangle's front, and −1 on its back.
    BatchNumbers is_known;     ///< 1 if the particle is known to touch the face, or 0 if that must be tested.

    BatchVectors first_velocity, net_acceleration, control, end, last_velocity;
    BatchNumbers seconds;
    BatchNumbers bifrustum_share;  ///< The share of the triangle's Bifrustum that holds a slide.
    // Each of the following is 1 or 0.
    BatchNumbers slides;
    BatchNumbers is_valid;  ///< Friction does not stop or turn back the particle.

    void solve_all(const Rules& rules);
};

/// Finds where arcs meet triangles.
struct alignas(64) TriangleArcBatch {
    BatchCorners arcs;
    StillTriangles triangles;

    BatchNumbers u;
    BatchNumbers side;  ///< 1 for a hit on the triangle's front, and −1 on its back.

    void set(std::size_t i, const BezierArc& arc, const Triangle& triangle) {
        arcs.set(i, {arc.start, arc.control, arc.end});
        triangles.set(i, triangle);
    }
    void find_hits();
    /// Finds where arcs that slide on their triangles leave them.
    void find_exits();
};

}  // namespace mote
