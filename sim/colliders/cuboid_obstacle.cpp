#include "sim/colliders/mesh_obstacle.hpp"
#include "sim/colliders/obstacle_kinds.hpp"

namespace mote {
namespace {

/// A box's triangles, and the knowledge that nothing belongs between them.
class SolidCuboid : public MeshObstacle {
public:
    SolidCuboid(const Pose& pose, const Surface& surface)
        : MeshObstacle(std::make_shared<MeshSequence>(TriangleMesh::cube()), pose, false, Firmness::solid, surface),
          walls_(walls_of(pose)) {}

    bool admit(Newborn& particle, int attempt) const override {
        const Vec3& position = particle.position;
        const auto is_clear = [&](const HalfSpace& wall) {
            return wall.height_of(position) >= skin_at(position, wall.normal) / 2;
        };
        if (std::ranges::any_of(walls_, is_clear)) return false;

        // Out by the nearest face; if another obstacle blocks that way, by the next nearest.
        std::array<HalfSpace, 6> walls = walls_;
        std::ranges::stable_sort(walls, std::greater{},
                                 [&](const HalfSpace& wall) { return wall.height_of(position); });
        particle.move_onto(walls.at(static_cast<std::size_t>(attempt) % walls.size()));
        return true;
    }

private:
    std::array<HalfSpace, 6> walls_;
};

}  // namespace

std::array<HalfSpace, 6> walls_of(const Pose& pose) {
    std::array<HalfSpace, 6> walls{};
    for (std::size_t i = 0; i < walls.size(); ++i) {
        Vec3 outward{};
        outward[static_cast<int>((i / 2 + 1) % 3)] = i % 2 == 0 ? 1 : -1;  // The top first, so that it wins ties.
        walls[i] = {pose.to_world(outward), pose.turn(outward)};
    }
    return walls;
}

std::unique_ptr<Obstacle> make_cuboid_obstacle(const Pose& pose, const Surface& surface) {
    return std::make_unique<SolidCuboid>(pose, surface);
}

}  // namespace mote
