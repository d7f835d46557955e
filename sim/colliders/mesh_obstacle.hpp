#pragma once

#include "sim/colliders/mesh_births.hpp"

namespace mote {

/// Still triangles that stop centres from both sides. Face 2t is the front of triangle t, 2t + 1 its back.
class MeshObstacle : public Obstacle {
public:
    /// A mesh that `is_instanced` uses the tree that all its colliders share, and places each triangle as it is met.
    /// Otherwise it gets a tree in world space, which is quicker.
    MeshObstacle(std::shared_ptr<const MeshSequence> meshes, const Pose& pose, bool is_instanced, Firmness firmness,
                 const Surface& surface);

    void flag(const Paths& paths, LaneFlags& flags) const override;
    void sweep(const Passage& passage, std::span<const Face> ignored, Hit& hit) const override;
    Touch touch(std::uint32_t face, const Vec3& position, const Vec3& velocity, const Instant& now) const override;
    double leaves(std::uint32_t face, const Passage& passage) const override;
    bool admit(Newborn& particle, int attempt) const override;
    Vec3 on_canvas(std::uint32_t /*face*/, const Vec3& position, const Instant& /*now*/) const override {
        return pose_.to_local(position);
    }

private:
    PlacedMesh placed() const { return {*meshes_, *tree_, is_instanced_ ? pose_ : Pose{}}; }
    Triangle triangle_at(std::uint32_t index) const {
        return is_instanced_ ? placed().triangle(index) : tree_->triangles()[index];
    }
    std::span<const std::uint32_t> candidates(const Arc& arc, bool any = false) const;

    std::shared_ptr<const MeshSequence> meshes_;
    Pose pose_;
    bool is_instanced_;
    std::shared_ptr<const TriangleTree> tree_;
    Bounds bounds_;  // In world space.
    double reach_;   // Twice the widest skin anywhere on the mesh.
};

}  // namespace mote
