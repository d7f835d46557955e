#include "tests/support/continuum.hpp"

namespace mote::test {
namespace {

// A disc rolls at ⅔ g sin θ.
TEST(MatterContact, AWheelRollsWhereverTheFloorLies) {
    for (const double floor : {0.0, 0.005}) {
        std::string points;
        for (int ring = 0; ring < 20; ++ring) {
            const double radius = (ring + 0.5) * 0.005;
            const int count = static_cast<int>(std::lround(2 * pi * (ring + 0.5)));
            for (int i = 0; i < 4 * count; ++i) {
                const double angle = 2 * pi * (i % count) / count;
                const int layer = i / count;
                points += fmt::format("[{}, {}, {}], ", radius * std::cos(angle),
                                      floor + 0.1 + radius * std::sin(angle), 0.005 * layer + 0.0025);
            }
        }
        const Frame frame =
            last_frame(clock(12) + fmt::format("planes: {{floor: {{point: [0, {}, 0], friction: 1}}}}\n", floor) +
                       "forces: {gravity: {acceleration: [2.6, -9.66, 0]}}\n"
                       "emitters: {a: {radius: 0.0025, matter: {type: elastic, youngs_modulus: 1e6}, shape: {type: "
                       "points, positions: [" +
                       points + "]}}}");
        const double expected = 2.6 / 3 * 0.5 * 0.5;
        EXPECT_NEAR(average(frame.position).x, expected, 0.15 * expected) << floor;
    }
}

TEST(MatterContact, JellyBornInASolidKeepsItsShape) {
    const Frame frame = last_frame(
        clock(24) + gravity + "planes: {floor: {}, wall: {normal: [1, 0, 0], point: [-0.06, 0, 0]}}\nemitters: {a: " +
        lump(".2, .2, .2", "0, 0, 0", 0.02, "matter: elastic") + "}");
    for (int axis = 0; axis < 3; ++axis)
        EXPECT_NEAR(quantile(frame, axis, 1) - quantile(frame, axis, 0), 0.18, 0.015) << axis;
    EXPECT_GT(quantile(frame, 1, 0), 0);
    const Frame sunk = last_frame(clock(0) + "planes: {floor: {}}\nemitters: {a: " +
                                  lump(".1, .1, .1", "0, .04, 0", 0.01, "matter: elastic") + "}");
    EXPECT_NEAR(average(sunk.position).y, 0.05, 1e-4);
}

// Each kind of child lands within its first frame, on a pool that it would fly through if it had to wait.
TEST(MatterContact, ChildrenJoinTheirSolverWhenTheyAreBorn) {
    for (const std::string kind : {"matter: water", "liquid: {}", "matter: water, max_particles: 900"}) {
        const std::string pool = clock(2) +
                                 "colliders: {tank: {shape: {type: box, size: [0.2, 1, 0.2]}, position: [0, 0.5, 0], "
                                 "inside: true}}\nemitters:\n  pool: " +
                                 lump(".2, .1, .2", "0, .05, 0", 0.0125, kind.substr(0, kind.find(','))) + "\n";
        const auto height_of_slug = [&](const std::string& rest) {
            const Frame frame = last_frame(pool + rest);
            EXPECT_EQ(frame.count, 2048U + 64U);
            return average(std::span(frame.position).last(64)).y;
        };
        const std::string slug =
            "velocity: [0, -4, 0], radius: 0.00625, " + kind + ", shape: {type: points, positions: [";
        std::string points;
        for_each_cell({0, 0, 0}, {3, 3, 3}, [&](const Vec3i& at) {
            points += fmt::format("[{}, {}, {}], ", 0.0125 * at.x, 0.13 + 0.0125 * at.y, 0.0125 * at.z);
        });
        const double own = height_of_slug(fmt::format("  slug: {{start: 0.045, {}{}]}}}}\n", slug, points));
        const double child =
            height_of_slug(fmt::format("  slug: {{rate: 0, {}{}]}}}}\n  fuse: {{burst: 1, lifetime: 0.045, on_death: "
                                       "{{emit: slug, count: 64}}}}\n",
                                       slug, points));
        EXPECT_GT(own, 0.04) << kind;
        EXPECT_NEAR(child, own, 0.003) << kind;
    }
}

TEST(MatterContact, AGrainOnTheFloorStillStrikesAWall) {
    for (const std::string response : {"bounce", "kill"}) {
        const Frame frame = last_frame(clock(12) + R"(forces: {gravity: {emitters: [grain]}}
emitters:
  dust: {radius: {min: 0.1, max: 1}}
  grain: {burst: 1, radius: 0.02, position: [0, 0.1, 0], velocity: [2, -1, 0], matter: sand, on_collision: {emit: dust}}
planes:
  floor: {emitters: [grain]}
  wall: {point: [0.5, 0, 0], normal: [-1, 0, 0], emitters: [grain], response: )" +
                                       response + "}");
        ASSERT_EQ(std::ranges::count(frame.emitter, 0), 2) << response;
        const std::size_t last = frame.count - 1;
        EXPECT_GT(frame.position[last].x, 0.4F) << response;
        EXPECT_NE(frame.radius[last - 1], frame.radius[last]) << response;
    }
}

}  // namespace
}  // namespace mote::test
