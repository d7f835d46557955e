#pragma once

#include "sim/colliders/shapes/mesh_depenetration.hpp"

namespace mote {

/// A static triangle mesh that stops the centres of particles from both sides. Face 2t is the front of triangle t, and
/// face 2t + 1 is its back.
class MeshCollider : public Collider {
public:
    /// A mesh that `is_instanced` uses the BVH that all its colliders share, and transforms each triangle as it is
    /// tested. Any other mesh gets a BVH in world space, which is quicker.
    MeshCollider(std::shared_ptr<const MeshSequence> meshes, const Pose& pose, bool is_instanced,
                 ColliderKind collider_kind, const ColliderSurface& surface);

    const MeshCollider* as_still_mesh() const override { return this; }
    void flag_candidates(const BlockPaths& paths, LaneFlags& flags) const override;
    void sweep(const SweepSegment& segment, std::span<const ColliderFace> ignored, SweepHit& hit) const override;
    ContactPoint contact_point(std::uint32_t face, const Vec3& position, const Vec3& velocity,
                               const SweepInstant& now) const override;
    double find_face_exit(std::uint32_t face, const SweepSegment& segment) const override;
    bool depenetrate(PenetratingParticle& particle, int attempt) const override;
    bool is_clear_of(const Bounds& bounds) const override { return !bounds.overlaps(bounds_.padded(reach_)); }
    bool encloses(const Vec3& point, const SweepInstant& /*now*/) const override {
        return is_within(placed(), collider_kind() == ColliderKind::solid, point);
    }
    Vec3 on_canvas(std::uint32_t /*face*/, const Vec3& position, const SweepInstant& /*now*/) const override {
        return pose_.to_local(position);
    }

    /// Returns a triangle in world space.
    Triangle triangle_at(std::uint32_t index) const {
        return is_instanced_ ? placed().triangle(index) : tree_->triangles()[index];
    }
    static std::uint32_t face_under(std::uint32_t triangle, double height) {
        return 2 * triangle + (height < 0 ? 1 : 0);
    }
    Vec3 normal_of(std::uint32_t face) const { return triangle_at(face / 2).normal * (face % 2 == 0 ? 1.0 : -1.0); }
    /// A triangle that is farther than this from an arc cannot stop it.
    double reach() const { return reach_; }
    /// Returns the triangles that may stop an arc which stays within a swept box; with `any`, one of them. The list
    /// lasts until the thread's next search.
    std::span<const std::uint32_t> triangles_near(const Vec3& from, const Vec3& to, const Vec3& half_size,
                                                  bool any = false) const;
    /// True only if no triangle but the one given can stop an arc. `share` is how much of the height of that triangle's
    /// Bifrustum the arc needs in world space. An instance that is scaled unevenly has no use for it.
    bool is_alone_near(std::uint32_t triangle, const BezierArc& arc, double share) const {
        if (!keeps_shape_) return tree_->touches_only(triangle, box_in_tree(arc.start, arc.end, arc.chord_deviation()));
        return share < 1 && share < tree_->clear_share(triangle);
    }

private:
    PlacedMesh placed() const { return {meshes_->model(), *tree_, is_instanced_ ? pose_ : Pose{}}; }
    /// Returns a swept box in the tree's coordinates, widened by the reach.
    TriangleBvh::SweptBox box_in_tree(const Vec3& from, const Vec3& to, const Vec3& half_size) const;
    std::span<const std::uint32_t> candidates(const BezierArc& arc, bool any = false) const {
        return triangles_near(arc.start, arc.end, arc.chord_deviation(), any);
    }

    std::shared_ptr<const MeshSequence> meshes_;
    Pose pose_;
    bool is_instanced_;
    bool keeps_shape_;  // The tree's triangles are similar to those in world space.
    std::shared_ptr<const TriangleBvh> tree_;
    Bounds bounds_;  // In world space.
    double reach_;   // Twice the widest skin anywhere on the mesh.
};

}  // namespace mote
