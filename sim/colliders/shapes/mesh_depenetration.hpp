#pragma once

// Where particles go that are born on or in a mesh.

#include <optional>

#include "sim/colliders/collider.hpp"

namespace mote {

/// A mesh at one moment.
struct PlacedMesh {
    const MeshSequence& meshes;
    const TriangleBvh& tree;
    Pose pose{};
    double share = 0;

    bool contains(const Vec3& point) const { return meshes.interior().contains(tree, pose.to_local(point), share); }

    Triangle triangle(std::size_t index) const {
        const Corners corners = tree.corners(index, share);
        return Triangle::through(pose.to_world(corners[0]), pose.to_world(corners[1]), pose.to_world(corners[2]));
    }
};

/// 1 for the side that the normal points to, or −1. A particle belongs to the side that it moves
/// toward. One that moves toward neither goes outside a closed mesh, and onto the side of an open
/// one that will carry it.
double side_at_birth(const PlacedMesh& mesh, const PenetratingParticle& particle, const Vec3& normal,
                     const Vec3& mesh_velocity);

/// The same for a point on a solid's surface, which has only one free side.
double free_side(const PlacedMesh& mesh, bool is_container, const Vec3& point, const Vec3& normal);

/// If the particle is inside a closed mesh (for a container, outside it), moves it through the
/// surface nearby and returns true. Once a wall has sent it back, it goes no way into that wall.
bool cross_to_free_side(const PlacedMesh& mesh, bool is_container, PenetratingParticle& particle, int attempt);

}  // namespace mote
