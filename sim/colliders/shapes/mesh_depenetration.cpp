#include "sim/colliders/shapes/mesh_depenetration.hpp"

namespace mote {
namespace {

Ray local_ray(const Pose& pose, const Vec3& origin, const Vec3& direction) {
    return {pose.to_local(origin), normalized(pose.inverse_rotate(direction) / pose.scale)};
}

}  // namespace

double side_at_birth(const PlacedMesh& mesh, const PenetratingParticle& particle, const Vec3& normal,
                     const Vec3& mesh_velocity) {
    if (!particle.leaves_sheet(normal, mesh_velocity)) {
        const auto is_enclosed = [&](const Vec3& way) {
            const Vec3 clear = particle.position + way * (2 * max_skin_at(particle.position));
            return mesh.topology.interior().starts_inside(mesh.tree, local_ray(mesh.pose, clear, way), mesh.share);
        };
        const bool front_is_inside = is_enclosed(normal);
        if (front_is_inside != is_enclosed(-normal)) return front_is_inside ? -1 : 1;
    }
    return particle.side_of_sheet(normal, mesh_velocity);
}

double free_side(const PlacedMesh& mesh, bool is_container, const Vec3& point, const Vec3& normal) {
    return mesh.contains(point + normal * (2 * max_skin_at(point))) == is_container ? 1 : -1;
}

bool cross_to_free_side(const PlacedMesh& mesh, bool is_container, PenetratingParticle& particle, int attempt) {
    const Vec3 start = particle.position;
    if (mesh.contains(start) == is_container) return false;

    const Vec3 blocking_normal = attempt > 0 ? particle.blocking_normal : Vec3{};
    // A ray aimed at one of the mesh's triangles is sure to hit, even from outside.
    const Vec3 to_mesh = normalized(blend(mesh.triangle(0).corners, Vec3::all(1.0 / 3)) - start);
    const Vec3 to_middle = normalized(mesh.pose.to_world(mesh.tree.bounds().centre()) - start);
    double shortest = infinity;
    for (Vec3 way : {Vec3{0, 1, 0}, Vec3{1, 0, 0}, Vec3{0, 0, 1}, Vec3{0, -1, 0}, Vec3{-1, 0, 0}, Vec3{0, 0, -1},
                     to_middle, to_mesh}) {
        way -= min(dot(way, blocking_normal), 0.0) * blocking_normal;
        if (length_squared(way) < 1e-12) continue;
        const Ray ray = local_ray(mesh.pose, start, way);
        const auto hit = mesh.tree.intersect(ray, infinity, mesh.share);
        if (!hit) continue;
        const Vec3 exit = mesh.pose.to_world(ray.at(hit->distance));
        if (length(exit - start) >= shortest) continue;
        shortest = length(exit - start);
        const Vec3 normal = mesh.triangle(hit->triangle).normal;
        particle.position = exit + normal * std::copysign(skin_at(exit, normal), dot(normal, way));
    }
    return shortest < infinity;
}

bool keep_side(const PlacedMesh& before, const PlacedMesh& after, PenetratingParticle& particle) {
    if (after.topology.is_absent()) return false;
    const Vec3 start = particle.position;
    if (before.topology.interior().open_edges() == 0 && after.topology.interior().open_edges() == 0) {
        constexpr int max_attempts = 8;
        const bool was_inside = before.contains(start);
        if (was_inside && has_vanished(before, after, start)) return false;
        for (int attempt = 0; attempt < max_attempts; ++attempt) {
            if (!cross_to_free_side(after, was_inside, particle, attempt)) break;
        }
        return particle.position != start;
    }
    // An open surface has passed the particle if its old and its new place lie on opposite sides, and face alike.
    const MeshPoint ahead = nearest_on_mesh(after, start);
    const Vec3 way = after.pose.to_local(ahead.position) - after.pose.to_local(start);
    if (way == Vec3{}) return false;
    const Ray back{after.pose.to_local(start), -normalized(way)};
    const auto behind = before.tree.intersect(back, length(before.tree.bounds().size()) / 4, before.share);
    if (!behind || after.tree.intersect(back, behind->distance, after.share, true) ||
        before.tree.intersect({back.origin, -back.direction}, length(way), before.share, true) ||
        dot(before.triangle(behind->triangle).normal, after.triangle(ahead.triangle).normal) <= 0)
        return false;
    particle.position = ahead.position + normalized(ahead.position - start) * max_skin_at(start);
    return true;
}

}  // namespace mote
