#include "core/geometry/mesh/placed_mesh.hpp"

#include "core/geometry/closest_point.hpp"

namespace mote {

MeshPoint nearest_on_mesh(const PlacedMesh& mesh, const Vec3& point) {
    const Vec3 local = mesh.pose.to_local(point);
    const Bounds bounds = mesh.pose.to_world(mesh.tree.bounds());
    const double outside = length(max(max(bounds.low - point, point - bounds.high), Vec3{}));
    thread_local std::vector<std::uint32_t> near;
    MeshPoint nearest{0, point};
    double least = infinity;
    // The search widens from the mesh's bounds, since a long reach would bring all the triangles.
    for (double margin = max(max_component(bounds.size()), 1e-9) / 256; margin < 1e30; margin *= 2) {
        mesh.tree.find({local, local, Vec3::all(outside + margin) / mesh.pose.scale, mesh.share, mesh.share}, near);
        for (const std::uint32_t index : near) {
            const ClosestPoint found = closest_point(mesh.triangle(index), point, closest_feature);
            if (!(found.distance < least)) continue;
            least = found.distance;
            nearest = {index, point - found.normal * found.distance};
        }
        if (least <= outside + margin) break;
    }
    return nearest;
}

// A surface that has moved has left the old one behind it. Two separate parts face one another instead.
std::optional<Vec3> follow_surface(const PlacedMesh& before, const PlacedMesh& after, const Vec3& point) {
    const MeshPoint ahead = nearest_on_mesh(after, point);
    if (ahead.position == point) return point;
    const MeshPoint behind = nearest_on_mesh(before, ahead.position);
    const Vec3 way = ahead.position - behind.position;
    const double agreement =
        dot(before.triangle(behind.triangle).normal, way) * dot(after.triangle(ahead.triangle).normal, way);
    if (agreement <= 0 || 2 * length(way) < length(ahead.position - point)) return std::nullopt;
    return ahead.position;
}

bool has_vanished(const PlacedMesh& before, const PlacedMesh& after, const Vec3& point) {
    if (before.topology.is_absent() || after.topology.is_absent()) return true;
    const MeshPoint foot = nearest_on_mesh(before, point);
    // Two triangulations of one surface differ by a small share of an edge.
    const double tolerance = 0.2 * std::sqrt(before.triangle(foot.triangle).twice_area());
    return length(nearest_on_mesh(after, foot.position).position - foot.position) > tolerance &&
           !follow_surface(before, after, foot.position);
}

}  // namespace mote
