#pragma once

#include "sim/colliders/obstacle.hpp"

namespace mote {

/// Triangles that stop particles from both sides. Face 2t is the front of triangle t, 2t + 1 its back.
class MeshObstacle : public Obstacle {
public:
    MeshObstacle(const Shell& shell, const Surface& surface);

    void flag(const Paths& paths, LaneFlags& flags) const override;
    void sweep(const Arc& arc, std::span<const Face> ignored, Hit& hit) const override;
    Touch touch(std::uint32_t face, const Vec3& position, const Vec3& velocity) const override;
    double leaves(std::uint32_t face, const Arc& arc) const override;
    bool admit(Newborn& particle, int attempt) const override;

private:
    const Triangle& triangle_of(std::uint32_t face) const { return tree_->triangles()[face / 2]; }
    std::span<const std::uint32_t> candidates(const Arc& arc) const;
    double side_at_birth(const Newborn& particle, const Vec3& normal) const;
    bool is_enclosed(const Vec3& position, const Vec3& direction) const;

    std::shared_ptr<const TriangleTree> tree_;
    double reach_;  // Twice the widest skin anywhere on the mesh.
};

}  // namespace mote
