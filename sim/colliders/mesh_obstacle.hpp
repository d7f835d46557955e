#pragma once

#include "sim/colliders/obstacle.hpp"

namespace mote {

/// Still triangles that stop centres from both sides. Face 2t is the front of triangle t, 2t + 1 its back.
class MeshObstacle : public Obstacle {
public:
    MeshObstacle(const TriangleMesh& mesh, const Pose& pose, Firmness firmness, const Surface& surface);

    void flag(const Paths& paths, LaneFlags& flags) const override;
    void sweep(const Passage& passage, std::span<const Face> ignored, Hit& hit) const override;
    Touch touch(std::uint32_t face, const Vec3& position, const Vec3& velocity, const Instant& now) const override;
    double leaves(std::uint32_t face, const Passage& passage) const override;
    bool admit(Newborn& particle, int attempt) const override;
    Vec3 on_canvas(std::uint32_t /*face*/, const Vec3& position, const Instant& /*now*/) const override {
        return pose_.to_local(position);
    }

private:
    const Triangle& triangle_of(std::uint32_t face) const { return tree_.triangles()[face / 2]; }
    std::span<const std::uint32_t> candidates(const Arc& arc, bool any = false) const;

    Pose pose_;
    TriangleTree tree_;
    double reach_;  // Twice the widest skin anywhere on the mesh.
};

}  // namespace mote
