#include "sim/colliders/shapes/collider_factory.hpp"

namespace mote {
namespace {

/// Adds closed-form colliders for a static body. Returns false if no closed form suits it.
bool add_static_collider(const Geometry& geometry, const Pose& pose, bool is_container, bool is_instanced,
                         const ColliderSurface& surface, ColliderVector& colliders) {
    const auto add = [&](std::unique_ptr<Collider> collider) {
        colliders.push_back(std::move(collider));
        return true;
    };
    if (std::holds_alternative<GroundPlane>(geometry))
        return add(make_plane_collider({pose.position, pose.y_axis}, surface));

    const bool by_centre = surface.contact == ContactMode::center;
    if (const MeshGeometry* const mesh_geometry = std::get_if<MeshGeometry>(&geometry))
        return by_centre && !is_container && add(make_mesh_collider(*mesh_geometry, pose, is_instanced, surface));

    const auto& primitive = std::get<Primitive>(geometry);
    const Pose of_unit = pose.scaled(primitive.half_size);
    if (primitive.is_ellipsoid()) return by_centre && add(make_ellipsoid_collider(of_unit, is_container, surface));
    if (primitive.kind != Primitive::Kind::box || primitive.is_flat()) return false;
    if (!is_container) return by_centre && add(make_box_collider(of_unit, surface));
    for (const HalfSpace& wall : box_planes(of_unit)) add(make_plane_collider({wall.point, -wall.normal}, surface));
    return true;
}

}  // namespace

void add_colliders(const CollisionBody& body, bool is_container, bool is_instanced, const ColliderSurface& surface,
                   ColliderVector& colliders) {
    if (!body.moves() &&
        add_static_collider(body.geometry, body.trajectory.pose_at(0), is_container, is_instanced, surface, colliders))
        return;
    colliders.push_back(std::visit(
        [&](const auto& geometry) { return make_piecewise_collider(geometry, body.trajectory, is_container, surface); },
        body.geometry));
}

}  // namespace mote
