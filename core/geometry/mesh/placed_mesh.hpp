#pragma once

#include "core/geometry/mesh/mesh_sequence.hpp"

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

/// A point of a mesh's surface, and its triangle.
struct MeshPoint {
    std::uint32_t triangle;
    Vec3 position;
};

/// Returns the mesh's nearest point, however far that is.
MeshPoint nearest_on_mesh(const PlacedMesh& mesh, const Vec3& point);

// The two meshes below are the surfaces of consecutive frames, and need not have the same faces.

/// Returns where a point of one surface has moved to on the next, or nothing if the nearest point there is another
/// part's.
std::optional<Vec3> follow_surface(const PlacedMesh& before, const PlacedMesh& after, const Vec3& point);

/// Returns true if the part of `before` that is nearest to `point` is gone from `after`.
bool has_vanished(const PlacedMesh& before, const PlacedMesh& after, const Vec3& point);

}  // namespace mote
