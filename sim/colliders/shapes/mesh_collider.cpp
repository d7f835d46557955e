#include "sim/colliders/shapes/mesh_collider.hpp"

#include "sim/colliders/shapes/collider_factory.hpp"
#include "sim/colliders/triangle_arc.hpp"

namespace mote {

MeshCollider::MeshCollider(std::shared_ptr<const MeshSequence> meshes, const Pose& pose, bool is_instanced,
                           ColliderKind collider_kind, const ColliderSurface& surface)
    : Collider(surface, collider_kind),
      meshes_(std::move(meshes)),
      pose_(pose),
      is_instanced_(is_instanced),
      keeps_shape_(!is_instanced || abs(pose.scale) == Vec3::all(std::abs(pose.scale.x))),
      tree_(is_instanced ? meshes_->interval_at(0).tree : std::make_shared<TriangleBvh>(meshes_->mesh(), pose)),
      bounds_(is_instanced ? pose.to_world(tree_->bounds()) : tree_->bounds()),
      reach_(2 * max_skin_at(max(abs(bounds_.low), abs(bounds_.high)))) {}

TriangleBvh::SweptBox MeshCollider::box_in_tree(const Vec3& from, const Vec3& to, const Vec3& half_size) const {
    const Vec3 reach = half_size + Vec3::all(reach_);
    if (!is_instanced_) return {from, to, reach};
    return {pose_.to_local(from), pose_.to_local(to), pose_.inverse_rotate_half_size(reach) / pose_.scale};
}

std::span<const std::uint32_t> MeshCollider::triangles_near(const Vec3& from, const Vec3& to, const Vec3& half_size,
                                                            bool any) const {
    thread_local std::vector<std::uint32_t> found;
    tree_->find(box_in_tree(from, to, half_size), found, any);
    return found;
}

[[gnu::flatten]] void MeshCollider::flag_candidates(const BlockPaths& paths, LaneFlags& flags) const {
    LaneFlags in_bounds{};
    flag_in_bounds(paths, bounds_.padded(reach_), in_bounds);
    for_each_flagged(in_bounds, paths.lanes, [&](std::size_t i) {
        if (flags[i] == 0 && !candidates(paths.hull(i), true).empty()) flags[i] = 1;
    });
}

void MeshCollider::sweep(const SweepSegment& segment, std::span<const ColliderFace> ignored, SweepHit& hit) const {
    const BezierArc& arc = segment.arc;
    for (const std::uint32_t index : candidates(arc)) {
        const Triangle triangle = triangle_at(index);
        const ArcHeight height = height_over({triangle.corners[0], triangle.normal}, arc);
        const auto try_part = [&](double from, double to) {
            const MonotonicPart part(height, from, to, skin_at(arc.start, triangle.normal));
            if (part.sinks() == 0) return;
            const ColliderFace face{this, face_under(index, part.side())};
            const double u = part.stop_at(triangle, arc);
            if (u < hit.u && std::ranges::find(ignored, face) == ignored.end()) hit = {u, face};
        };
        const double turn = height.turning_point();
        try_part(0, turn);
        if (turn < 1) try_part(turn, 1);
    }
}

ContactPoint MeshCollider::contact_point(std::uint32_t face, const Vec3& /*position*/, const Vec3& /*velocity*/,
                                         const SweepInstant& /*now*/) const {
    return {normal_of(face)};
}

double MeshCollider::find_face_exit(std::uint32_t face, const SweepSegment& segment) const {
    return exit_from(triangle_at(face / 2), segment.arc);
}

bool MeshCollider::depenetrate(PenetratingParticle& particle, int attempt) const {
    const bool is_solid = collider_kind() == ColliderKind::solid;
    if (is_solid && cross_to_free_side(placed(), false, particle, attempt)) return true;
    for (const std::uint32_t index : triangles_near(particle.position, particle.position, {})) {
        const Triangle triangle = triangle_at(index);
        const double height = triangle.signed_distance(particle.position);
        const double skin = skin_at(particle.position, triangle.normal);
        if (std::abs(height) < particle.sheet_tolerance(triangle.normal) &&
            triangle.covers(particle.position, skin / 2)) {
            const double side = is_solid ? free_side(placed(), false, particle.position, triangle.normal)
                                         : side_at_birth(placed(), particle, triangle.normal, {});
            particle.position += (side * skin - height) * triangle.normal;
            return true;
        }
    }
    return false;
}

std::unique_ptr<Collider> make_mesh_collider(const MeshGeometry& mesh_geometry, const Pose& pose, bool is_instanced,
                                             const ColliderSurface& surface) {
    return std::make_unique<MeshCollider>(mesh_geometry.meshes, pose, is_instanced,
                                          mesh_geometry.is_solid ? ColliderKind::solid : ColliderKind::sheet, surface);
}

}  // namespace mote
