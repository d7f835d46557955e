#include "sim/colliders/shapes/collider_factory.hpp"
#include "sim/colliders/shapes/mesh_collider.hpp"

namespace mote {
namespace {

/// A static solid box. It collides as a mesh of triangles, and depenetrates by its six planes.
class BoxCollider : public MeshCollider {
public:
    BoxCollider(const Pose& pose, const ColliderSurface& surface)
        : MeshCollider(std::make_shared<MeshSequence>(TriangleMesh::cube()), pose, false, ColliderKind::solid, surface),
          walls_(box_planes(pose)) {}

    bool depenetrate(PenetratingParticle& particle, int attempt) const override {
        const Vec3& position = particle.position;
        const auto is_clear = [&](const HalfSpace& wall) {
            return wall.signed_distance(position) >= skin_at(position, wall.normal) / 2;
        };
        if (std::ranges::any_of(walls_, is_clear)) return false;

        // The particle leaves by the nearest face; if another collider blocks that way, by the next nearest.
        std::array<HalfSpace, 6> walls = walls_;
        std::ranges::stable_sort(walls, std::greater{},
                                 [&](const HalfSpace& wall) { return wall.signed_distance(position); });
        particle.move_onto(walls.at(static_cast<std::size_t>(attempt) % walls.size()));
        return true;
    }

    bool encloses(const Vec3& point, const SweepInstant& /*now*/) const override {
        return std::ranges::all_of(walls_, [&](const HalfSpace& wall) { return wall.signed_distance(point) < 0; });
    }

private:
    std::array<HalfSpace, 6> walls_;
};

}  // namespace

std::array<HalfSpace, 6> box_planes(const Pose& pose) {
    std::array<HalfSpace, 6> walls{};
    for (std::size_t i = 0; i < walls.size(); ++i) {
        Vec3 outward{};
        outward[static_cast<int>((i / 2 + 1) % 3)] = i % 2 == 0 ? 1 : -1;  // The top comes first, to win ties.
        walls[i] = {pose.to_world(outward), pose.rotate(outward)};
    }
    return walls;
}

std::unique_ptr<Collider> make_box_collider(const Pose& pose, const ColliderSurface& surface) {
    return std::make_unique<BoxCollider>(pose, surface);
}

}  // namespace mote
