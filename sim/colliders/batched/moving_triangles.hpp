#pragma once

// The kernels of MovingMeshSolver. Each entry of a batch has its own triangle and its own times within the step.

#include "sim/colliders/batched/flat_face.hpp"
#include "sim/colliders/mesh_motion.hpp"

namespace mote {

/// Triangles in the mesh's own coordinates.
struct BatchTriangles {
    BatchCorners corners, velocities;  ///< The corners are those at the step's start.

    void set(std::size_t i, const MeshMotion& motion, std::uint32_t triangle);

    /// Returns a triangle in the world. What a kernel does not use of it costs nothing.
    AffineFace face_at(std::size_t i, const MeshMotion& motion, double time) const {
        AffineMap map = motion.map_at(time);
        AffineMap rate = motion.rate_at(time);
        const Vec3 a = corners.a[i] + velocities.a[i] * time;
        const Vec3 b = corners.b[i] + velocities.b[i] * time;
        const Vec3 c = corners.c[i] + velocities.c[i] * time;
        return {{map.of_point(a), map.of_point(b), map.of_point(c)},
                {rate.of_point(a) + map.of_vector(velocities.a[i]), rate.of_point(b) + map.of_vector(velocities.b[i]),
                 rate.of_point(c) + map.of_vector(velocities.c[i])}};
    }
};

/// A part of a particle's path, as the cubic through its two ends and the velocities there.
struct HermitePath {
    Vec3 start, first_velocity, end, last_velocity;
    double begin, seconds;

    /// `u` runs from 0 to 1, evenly in time.
    Vec3 at(double u) const { return Hermite{u, seconds}.value(start, first_velocity, end, last_velocity); }
    double time_at(double u) const { return begin + u * seconds; }
};

struct BatchPaths {
    BatchVectors start, first_velocity, end, last_velocity;
    BatchNumbers begin, seconds, radius;

    HermitePath operator[](std::size_t i) const {
        return {start[i], first_velocity[i], end[i], last_velocity[i], begin[i], seconds[i]};
    }
    void set(std::size_t i, const HermitePath& path, double own_radius) {
        start.set(i, path.start);
        first_velocity.set(i, path.first_velocity);
        end.set(i, path.end);
        last_velocity.set(i, path.last_velocity);
        begin[i] = path.begin;
        seconds[i] = path.seconds;
        radius[i] = own_radius;
    }
};

/// Slides on triangles, each from the time `begin`.
struct alignas(64) TriangleSlideBatch : SlideBatch {
    BatchTriangles triangles;
    BatchNumbers begin;

    void solve_all(const MeshMotion& motion, double friction);
};

/// Finds the swept boxes, in the mesh's own coordinates, that hold all that some paths can touch.
struct alignas(64) SweptBoxBatch {
    BatchPaths paths;
    BatchVectors from, to, reach;

    void solve_all(const MeshMotion& motion);
};

/// Finds how triangles move where particles touch them, as `Collider::contact_point` does.
struct alignas(64) ContactPointBatch {
    BatchTriangles triangles;
    BatchVectors position, velocity;
    BatchNumbers time;

    BatchVectors normal, face_velocity;  ///< The normal points to the particle's side.
    BatchNumbers curvature_acceleration;
    BatchNumbers is_behind;  ///< 1 on the back of the triangle, or else 0.

    void solve_all(const MeshMotion& motion);
};

}  // namespace mote
