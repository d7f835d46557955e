#include "sim/colliders/obstacle_kinds.hpp"

namespace mote {
namespace {

/// False if no closed form suits the body.
bool add_still(const Form& form, const Pose& pose, bool is_container, bool is_instanced, const Surface& surface,
               Obstacles& obstacles) {
    const auto add = [&](std::unique_ptr<Obstacle> obstacle) {
        obstacles.push_back(std::move(obstacle));
        return true;
    };
    if (std::holds_alternative<Ground>(form)) return add(make_plane_obstacle({pose.position, pose.y_axis}, surface));

    const bool by_centre = surface.contact == ContactMode::center;
    if (const Shell* const shell = std::get_if<Shell>(&form))
        return by_centre && !is_container && add(make_mesh_obstacle(*shell, pose, is_instanced, surface));

    const auto& primitive = std::get<Primitive>(form);
    const Pose of_unit = pose.scaled(primitive.half_size);
    if (primitive.is_ellipsoid()) return by_centre && add(make_ellipsoid_obstacle(of_unit, is_container, surface));
    if (primitive.kind != Primitive::Kind::box || primitive.is_flat()) return false;
    if (!is_container) return by_centre && add(make_cuboid_obstacle(of_unit, surface));
    for (const HalfSpace& wall : walls_of(of_unit)) add(make_plane_obstacle({wall.point, -wall.normal}, surface));
    return true;
}

}  // namespace

void add_obstacles(const Body& body, bool is_container, bool is_instanced, const Surface& surface,
                   Obstacles& obstacles) {
    if (!body.moves() &&
        add_still(body.form, body.trajectory.pose_at(0), is_container, is_instanced, surface, obstacles))
        return;
    obstacles.push_back(std::visit(
        [&](const auto& form) { return make_piecewise(form, body.trajectory, is_container, surface); }, body.form));
}

}  // namespace mote
