#pragma once

// Moves particles that are born on or in a mesh to its free side.

#include <optional>

#include "sim/colliders/collider.hpp"

namespace mote {

/// A mesh with its pose at one instant. `share` is the fraction of the way from one frame of its sequence to the next.
struct PlacedMesh {
    const MeshTopology& topology;
    const TriangleBvh& tree;
    Pose pose{};
    double share = 0;

    bool contains(const Vec3& point) const { return topology.interior().contains(tree, pose.to_local(point), share); }

    Triangle triangle(std::size_t index) const {
        const Corners corners = tree.corners(index, share);
        return Triangle::through(pose.to_world(corners[0]), pose.to_world(corners[1]), pose.to_world(corners[2]));
    }
};

/// Returns 1 for the side that the normal points to, or else −1. A particle belongs to the side that it moves toward.
/// One that moves toward neither goes outside a closed mesh, and onto the side of an open mesh that will support it.
double side_at_birth(const PlacedMesh& mesh, const PenetratingParticle& particle, const Vec3& normal,
                     const Vec3& mesh_velocity);

/// Returns 1 if the normal at a point of a solid's surface points to the free side, or else −1.
double free_side(const PlacedMesh& mesh, bool is_container, const Vec3& point, const Vec3& normal);

/// If the particle is inside a closed mesh (for a container, outside it), moves it through the surface nearby and
/// returns true. Once a flat face has pushed the particle back, it never moves toward that face.
bool cross_to_free_side(const PlacedMesh& mesh, bool is_container, PenetratingParticle& particle, int attempt);

/// A point of a mesh's surface, and its triangle.
struct MeshPoint {
    std::uint32_t triangle;
    Vec3 position;
};

/// Returns the mesh's nearest point, however far that is.
MeshPoint nearest_on_mesh(const PlacedMesh& mesh, const Vec3& point);

/// A mesh whose topology changes jumps from one surface to the next. If that has left the particle on its other side,
/// this moves it back through, and returns true.
bool keep_side(const PlacedMesh& before, const PlacedMesh& after, PenetratingParticle& particle);

}  // namespace mote
