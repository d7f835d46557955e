#pragma once

#include <memory>
#include <vector>

#include "sim/colliders/obstacle.hpp"

namespace mote {

using Obstacles = std::vector<std::unique_ptr<Obstacle>>;

/// Appends what stops particles at a body: from outside, or from within if it is a container.
/// `is_instanced` says that other colliders have the same mesh.
void add_obstacles(const Body& body, bool is_container, bool is_instanced, const Surface& surface,
                   Obstacles& obstacles);

// For still bodies, with closed forms. But for the plane, they meet only the centres of particles.
std::unique_ptr<Obstacle> make_plane_obstacle(const HalfSpace& plane, const Surface& surface);
/// The sphere of radius 1 under a pose.
std::unique_ptr<Obstacle> make_ellipsoid_obstacle(const Pose& pose, bool is_container, const Surface& surface);
/// The cube from −1 to 1 under a pose.
std::unique_ptr<Obstacle> make_cuboid_obstacle(const Pose& pose, const Surface& surface);
std::unique_ptr<Obstacle> make_mesh_obstacle(const Shell& shell, const Pose& pose, bool is_instanced,
                                             const Surface& surface);

/// That cube's faces, with their normals outward.
std::array<HalfSpace, 6> walls_of(const Pose& pose);

// For all the rest; see piecewise_obstacle.hpp.
std::unique_ptr<Obstacle> make_piecewise(Ground ground, const Trajectory& trajectory, bool is_container,
                                         const Surface& surface);
std::unique_ptr<Obstacle> make_piecewise(const Primitive& primitive, const Trajectory& trajectory, bool is_container,
                                         const Surface& surface);
std::unique_ptr<Obstacle> make_piecewise(const Shell& shell, const Trajectory& trajectory, bool is_container,
                                         const Surface& surface);

}  // namespace mote
