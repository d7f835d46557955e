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

    bool is_faceted() const override { return true; }
    std::optional<Vec3> sole_face_normal(const BezierArc& arc, double margin, std::uint32_t& face) const override;
    void flag_candidates(const BlockPaths& paths, LaneFlags& flags) const override;
    void sweep(const SweepSegment& segment, std::span<const ColliderFace> ignored, SweepHit& hit) const override;
    ContactPoint contact_point(std::uint32_t face, const Vec3& position, const Vec3& velocity,
                               const SweepInstant& now) const override;
    double find_face_exit(std::uint32_t face, const SweepSegment& segment) const override;
    bool depenetrate(PenetratingParticle& particle, int attempt) const override;
    Vec3 on_canvas(std::uint32_t /*face*/, const Vec3& position, const SweepInstant& /*now*/) const override {
        return pose_.to_local(position);
    }

private:
    PlacedMesh placed() const { return {meshes_->model(), *tree_, is_instanced_ ? pose_ : Pose{}}; }
    Triangle triangle_at(std::uint32_t index) const {
        return is_instanced_ ? placed().triangle(index) : tree_->triangles()[index];
    }
    /// Returns a box in the tree's coordinates that holds all that an arc can touch, if it strays by up to `margin`.
    TriangleBvh::SweptBox swept_box(const BezierArc& arc, double margin = 0) const;
    std::span<const std::uint32_t> candidates(const TriangleBvh::SweptBox& box, bool any = false) const;

    std::shared_ptr<const MeshSequence> meshes_;
    Pose pose_;
    bool is_instanced_;
    std::shared_ptr<const TriangleBvh> tree_;
    Bounds bounds_;  // In world space.
    double reach_;   // Twice the widest skin anywhere on the mesh.
};

}  // namespace mote
