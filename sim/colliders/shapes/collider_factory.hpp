#pragma once

#include <memory>
#include <vector>

#include "sim/colliders/collider.hpp"

namespace mote {

using ColliderVector = std::vector<std::unique_ptr<Collider>>;

/// Appends the colliders that keep particles out of a body, or inside it if it is a container. `is_instanced` says that
/// other colliders have the same mesh.
void add_colliders(const CollisionBody& body, bool is_container, bool is_instanced, const ColliderSurface& surface,
                   ColliderVector& colliders);

// These make closed-form colliders for static bodies. All but the plane collide only with the centres of particles.
std::unique_ptr<Collider> make_plane_collider(const HalfSpace& plane, const ColliderSurface& surface);
/// Makes a collider of the unit sphere under a pose.
std::unique_ptr<Collider> make_ellipsoid_collider(const Pose& pose, bool is_container, const ColliderSurface& surface);
/// Makes a collider of the cube from −1 to 1 under a pose.
std::unique_ptr<Collider> make_box_collider(const Pose& pose, const ColliderSurface& surface);
std::unique_ptr<Collider> make_mesh_collider(const MeshGeometry& mesh_geometry, const Pose& pose, bool is_instanced,
                                             const ColliderSurface& surface);

/// The face planes of the cube from −1 to 1 under a pose, with outward normals.
std::array<HalfSpace, 6> box_planes(const Pose& pose);

// These make the colliders for all other bodies; see piecewise_collider.hpp.
std::unique_ptr<Collider> make_piecewise_collider(GroundPlane ground, const Trajectory& trajectory, bool is_container,
                                                  const ColliderSurface& surface);
std::unique_ptr<Collider> make_piecewise_collider(const Primitive& primitive, const Trajectory& trajectory,
                                                  bool is_container, const ColliderSurface& surface);
std::unique_ptr<Collider> make_piecewise_collider(const MeshGeometry& mesh_geometry, const Trajectory& trajectory,
                                                  bool is_container, const ColliderSurface& surface);

}  // namespace mote
