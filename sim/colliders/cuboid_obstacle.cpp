#include "sim/colliders/mesh_obstacle.hpp"

namespace mote {
namespace {

/// The six faces' planes, with their normals outward.
std::array<HalfSpace, 6> walls_of(const Pose& pose) {
    std::array<HalfSpace, 6> walls{};
    for (std::size_t i = 0; i < walls.size(); ++i) {
        Vec3 outward{};
        outward[static_cast<int>((i / 2 + 1) % 3)] = i % 2 == 0 ? 1 : -1;  // The top first, so that it wins ties.
        walls[i] = {pose.to_world(outward), pose.turn(outward)};
    }
    return walls;
}

/// A box's triangles, and the knowledge that nothing belongs between them.
class SolidCuboid : public MeshObstacle {
public:
    SolidCuboid(const Cuboid& cuboid, const Surface& surface)
        : MeshObstacle(cuboid.faces, surface), walls_(walls_of(cuboid.pose)) {}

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

void add_obstacles(const Cuboid& cuboid, bool is_container, const Surface& surface, Obstacles& obstacles) {
    if (!is_container) {
        obstacles.push_back(std::make_unique<SolidCuboid>(cuboid, surface));
        return;
    }
    for (const HalfSpace& wall : walls_of(cuboid.pose)) add_obstacles(wall, true, surface, obstacles);
}

}  // namespace mote
