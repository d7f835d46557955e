#pragma once

#include <memory>
#include <vector>

#include "sim/colliders/collider.hpp"

namespace mote {

using ColliderVector = std::vector<std::unique_ptr<Collider>>;

/// Appends what stops particles at a body: from outside, or from within if it is a container.
/// `is_instanced` says that other colliders have the same mesh.
void add_colliders(const CollisionBody& body, bool is_container, bool is_instanced, const ColliderSurface& surface,
                   ColliderVector& colliders);

// For still bodies, with closed forms. But for the plane, they meet only the centres of particles.
std::unique_ptr<Collider> make_plane_collider(const HalfSpace& plane, const ColliderSurface& surface);
/// The sphere of radius 1 under a pose.
std::unique_ptr<Collider> make_ellipsoid_collider(const Pose& pose, bool is_container, const ColliderSurface& surface);
/// The cube from −1 to 1 under a pose.
std::unique_ptr<Collider> make_box_collider(const Pose& pose, const ColliderSurface& surface);
std::unique_ptr<Collider> make_mesh_collider(const MeshGeometry& mesh_geometry, const Pose& pose, bool is_instanced,
                                             const ColliderSurface& surface);

/// That cube's faces, with their normals outward.
std::array<HalfSpace, 6> box_planes(const Pose& pose);

// For all the rest; see piecewise_obstacle.hpp.
std::unique_ptr<Collider> make_piecewise_collider(GroundPlane ground, const Trajectory& trajectory, bool is_container,
                                                  const ColliderSurface& surface);
std::unique_ptr<Collider> make_piecewise_collider(const Primitive& primitive, const Trajectory& trajectory,
                                                  bool is_container, const ColliderSurface& surface);
std::unique_ptr<Collider> make_piecewise_collider(const MeshGeometry& mesh_geometry, const Trajectory& trajectory,
                                                  bool is_container, const ColliderSurface& surface);

}  // namespace mote
