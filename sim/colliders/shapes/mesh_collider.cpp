#include "sim/colliders/shapes/mesh_collider.hpp"

#include "sim/colliders/shapes/collider_factory.hpp"

namespace mote {
namespace {

/// Triangles overlap by this fraction of the skin, which seals shared edges against rounding. It must stay well below
/// 1, or a particle sliding off a cliff would catch on the cliff's face.
constexpr double seam_fraction = 1e-2;

/// The u at which a triangle stops an arc that nears its plane from above between `from` and `to`, or `no_hit`.
///
/// The arc hits if it crosses the triangle itself, or bottoms out in the skin over it. The particle is then stopped
/// earlier, where it entered the skin.
double stop_from_above(const Triangle& triangle, const BezierArc& arc, const ArcHeight& height, double from, double to,
                       double skin) {
    const double level = min(height.at(from), skin);
    const double lowest = height.at(to);
    if (lowest > 0 && lowest >= level - skin * rounding_fraction) return no_hit;
    const double deepest = lowest > 0 ? to : height.solve_descent(0, from, to);
    return triangle.covers(arc.at(deepest), skin * seam_fraction) ? height.solve_descent(level, from, deepest) : no_hit;
}

}  // namespace

MeshCollider::MeshCollider(std::shared_ptr<const MeshSequence> meshes, const Pose& pose, bool is_instanced,
                           ColliderKind collider_kind, const ColliderSurface& surface)
    : Collider(surface, collider_kind),
      meshes_(std::move(meshes)),
      pose_(pose),
      is_instanced_(is_instanced),
      tree_(is_instanced ? meshes_->interval_at(0).tree : std::make_shared<TriangleBvh>(meshes_->mesh(), pose)),
      bounds_(is_instanced ? pose.to_world(tree_->bounds()) : tree_->bounds()),
      reach_(2 * max_skin_at(max(abs(bounds_.low), abs(bounds_.high)))) {}

TriangleBvh::SweptBox MeshCollider::swept_box(const BezierArc& arc, double margin) const {
    const Vec3 reach = arc.chord_deviation() + Vec3::all(reach_ + margin);
    if (!is_instanced_) return {arc.start, arc.end, reach};
    return {pose_.to_local(arc.start), pose_.to_local(arc.end), pose_.inverse_rotate_half_size(reach) / pose_.scale};
}

std::span<const std::uint32_t> MeshCollider::candidates(const TriangleBvh::SweptBox& box, bool any) const {
    thread_local std::vector<std::uint32_t> found;
    tree_->find(box, found, any);
    return found;
}

std::optional<Vec3> MeshCollider::sole_face_normal(const BezierArc& arc, double margin, std::uint32_t& face) const {
    const TriangleBvh::SweptBox box = swept_box(arc, margin);
    const bool is_known = face != unknown_face;
    const auto is_sole = [&] {
        const std::span<const std::uint32_t> found = candidates(box);
        if (found.size() != 1 || (is_known && found[0] != face / 2)) return false;
        face = 2 * found[0];
        return true;
    };
    if (!is_known && !is_sole()) return std::nullopt;
    const Triangle triangle = triangle_at(face / 2);
    const double height = triangle.signed_distance(arc.start);
    if (height == 0 || std::abs(height) > 1.01 * skin_at(arc.start, triangle.normal)) return std::nullopt;
    for (std::size_t edge = 0; edge < 3; ++edge) {
        const Vec3 inward = triangle.inward(edge);
        const auto depth_of = [&](const Vec3& point) { return dot(inward, point - triangle.corners[edge]); };
        const double depth = min(depth_of(arc.start), min(depth_of(arc.control), depth_of(arc.end)));
        if (depth < 0 || square(depth) < square(margin) * length_squared(inward)) return std::nullopt;
    }
    if (is_known && !tree_->touches_only(face / 2, box) && !is_sole()) return std::nullopt;
    return height > 0 ? triangle.normal : -triangle.normal;
}

[[gnu::flatten]] void MeshCollider::flag_candidates(const BlockPaths& paths, LaneFlags& flags) const {
    LaneFlags in_bounds{};
    flag_in_bounds(paths, bounds_.padded(reach_), in_bounds);
    for_each_flagged(in_bounds, paths.lanes, [&](std::size_t i) {
        if (flags[i] == 0 && !candidates(swept_box(paths.hull(i)), true).empty()) flags[i] = 1;
    });
}

void MeshCollider::sweep(const SweepSegment& segment, std::span<const ColliderFace> ignored, SweepHit& hit) const {
    const BezierArc& arc = segment.arc;
    for (const std::uint32_t index : candidates(swept_box(arc))) {
        const Triangle triangle = triangle_at(index);
        const ArcHeight height{triangle.signed_distance(arc.start), triangle.signed_distance(arc.control),
                               triangle.signed_distance(arc.end)};
        const double skin = skin_at(arc.start, triangle.normal);

        // An arc can pass the plane beside the triangle and come back through it, so its rising
        // and falling parts are tried each by itself.
        const auto try_part = [&](double from, double to) {
            const double first = height.at(from);
            const double last = height.at(to);
            if (first == last || (first > 0 && last > first) || (first < 0 && last < first)) return;
            const bool from_behind = last > first;
            const ColliderFace face{this, 2 * index + (from_behind ? 1 : 0)};
            const double u = stop_from_above(triangle, arc, from_behind ? -height : height, from, to, skin);
            if (u < hit.u && std::ranges::find(ignored, face) == ignored.end()) hit = {u, face};
        };
        const double turn = height.turning_point();
        try_part(0, turn);
        if (turn < 1) try_part(turn, 1);
    }
}

ContactPoint MeshCollider::contact_point(std::uint32_t face, const Vec3& /*position*/, const Vec3& /*velocity*/,
                                         const SweepInstant& /*now*/) const {
    const Vec3 normal = triangle_at(face / 2).normal;
    return {face % 2 == 0 ? normal : -normal};
}

double MeshCollider::find_face_exit(std::uint32_t face, const SweepSegment& segment) const {
    const BezierArc& arc = segment.arc;
    const Triangle triangle = triangle_at(face / 2);
    double first = no_hit;
    for (std::size_t edge = 0; edge < 3; ++edge) {
        const HalfSpace inner{triangle.corners[edge], normalized(triangle.inward(edge))};
        const ArcHeight depth{inner.signed_distance(arc.start), inner.signed_distance(arc.control),
                              inner.signed_distance(arc.end)};
        // The exit lies a skin beyond the edge, so that the particle clears the face that falls away there.
        first = min(first, depth.first_crossing(min(depth.start, 0.0) - skin_at(arc.start, inner.normal), 0));
    }
    return first;
}

bool MeshCollider::depenetrate(PenetratingParticle& particle, int attempt) const {
    const bool is_solid = collider_kind() == ColliderKind::solid;
    if (is_solid && cross_to_free_side(placed(), false, particle, attempt)) return true;
    for (const std::uint32_t index : candidates(swept_box(BezierArc::straight(particle.position, particle.position)))) {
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
