#include "core/geometry/triangle.hpp"
#include "core/runtime/parallel.hpp"
#include "core/shapes/cloth_topology.hpp"
#include "tests/support/continuum.hpp"

namespace mote::test {
namespace {

std::string cloth_sheet(double size, int count, const std::string& springs, const std::string& rest) {
    return fmt::format(
        "{{shape: {{type: grid, size: [{0}, {0}], count: [{1}, {1}]}}, mass: 0.0005, springs: {{stiffness: 60, "
        "damping: 0.01, shear: 0.1, bend: 0.02{2}}}, {3}}}",
        size, count, springs, rest);
}

/// Counts the edges of a square grid of cloth that pass through its triangles.
int crossings_in(const Frame& frame, std::uint32_t columns) {
    std::vector<Vec3> points;
    for (const Vec3f& position : frame.position) points.push_back(position.as<double>());
    const ClothTopology topology = ClothTopology::of_grid(points, columns);
    int count = 0;
    for (const auto& corners : topology.mesh.triangles) {
        const Triangle triangle = Triangle::through(points[corners[0]], points[corners[1]], points[corners[2]]);
        for (const ClothTopology::Edge& edge : topology.edges) {
            const double from = triangle.signed_distance(points[edge[0]]);
            const double to = triangle.signed_distance(points[edge[1]]);
            if (from * to < 0 && std::ranges::find_first_of(edge, corners) == edge.end() &&
                triangle.covers(lerp(points[edge[0]], points[edge[1]], from / (from - to)), 0))
                ++count;
        }
    }
    return count;
}

TEST(ClothCollision, ACurtainFoldsWithoutCrossingAndTheSameOnAnyThreadCount) {
    const auto curtain = [](const std::string& springs) {
        return simulate(
            clock(24) +
            "forces: {gravity: {}, noise: {strength: 2, frequency: 4}}\nplanes: {floor: {friction: 0.8}}\nemitters: "
            "{a: " +
            cloth_sheet(0.7, 20, springs, "position: [0, 0.4, 0], rotation: [90, 0, 0], velocity: [0, -3, 0]") + "}");
    };
    std::array<std::vector<Frame>, 2> runs;
    with_threads(1, [&] { runs[0] = curtain(""); });
    with_threads(5, [&] { runs[1] = curtain(""); });
    for (const Frame& frame : runs[0]) EXPECT_EQ(crossings_in(frame, 20), 0) << frame.number;
    EXPECT_LT(quantile(runs[0].back(), 1, 1), 0.25);
    EXPECT_GT(quantile(runs[0].back(), 1, 0), 0);
    EXPECT_TRUE(std::ranges::equal(runs[0].back().position, runs[1].back().position));
    EXPECT_GT(crossings_in(curtain(", self_collision: false").back(), 20), 0);
}

TEST(ClothCollision, OneLiesOnAnotherAtTheLesserThickness) {
    const auto height_over = [](const std::string& springs, const std::string& rest) {
        const Frame frame = last_frame(clock(24) + gravity + "emitters:\n  under: " +
                                       cloth_sheet(2, 4, ", pin: {shape: {type: box, size: [9, 9, 9]}}", "") +
                                       "\n  over: " + cloth_sheet(0.2, 8, springs, "position: [0.1, 0.3, 0]" + rest));
        return average(std::span(frame.position).subspan(16)).y;
    };
    EXPECT_NEAR(height_over("", ""), 0.2 / 7 / 3, 1e-3);
    EXPECT_NEAR(height_over(", thickness: 0.002", ", velocity: [0, -20, 0], start: 0.11"), 0.002, 5e-4);
    EXPECT_LT(height_over(", self_collision: false", ""), -4);
}

TEST(ClothCollision, TwoThatAreDroppedInTurnFromOnePlaceLieOneOnTheOther) {
    const Frame frame = last_frame(clock(24) + gravity + "planes: {floor: {restitution: 0}}\nemitters:\n  a: " +
                                   cloth_sheet(0.6, 7, "", "position: [0, 0.3, 0]") +
                                   "\n  b: " + cloth_sheet(0.6, 7, "", "position: [0, 0.3, 0], start: 0.4"));
    EXPECT_NEAR(average(std::span(frame.position).subspan(49)).y, 0.1 / 3, 0.004);
}

TEST(ClothCollision, AWireOrASpikeDoesNotPassBetweenTheParticles) {
    const std::string wire = "v -2 0 0\nv 2 0 0\nv 2 -0.004 0.001\nv -2 -0.004 0.001\nf 1 2 3 4\n";
    for (const std::string obstacle :
         {"shape: {type: capsule, radius: 0.002, height: 3}, rotation: [0, 20, 90]",
          "shape: {type: mesh, file: wire.obj}",
          "shape: {type: cylinder, radius: 0.003, height: 1}, position: [0.01, -0.5, 0.02]"}) {
        const Frame frame =
            last_frame(clock(24) + "forces: {gravity: {}, drag: {rate: 2}}\ncolliders: {thin: {friction: 1, " +
                           obstacle + "}}\nemitters: {a: " + cloth_sheet(1, 10, "", "position: [0, 0.1, 0]") + "}",
                       {{"wire.obj", wire}});
        EXPECT_NEAR(quantile(frame, 1, 1), 0, 0.07) << obstacle;
        EXPECT_LT(quantile(frame, 1, 0), -0.15) << obstacle;
    }
}

// The cloth lies flat. Across it, v = 1 − e^(−2t); along it, the rate is 2 (1 − facing).
TEST(ClothCollision, WindPushesByTheWayThatItFaces) {
    for (const double facing : {0.0, 0.75, 1.0}) {
        const Frame frame =
            last_frame(clock(24) +
                       "forces: {wind: {velocity: [1, 1, 0], rate: 2}, push: {force: [0, 0, 0.0005]}}\nemitters: {a: " +
                       cloth_sheet(1, 4, fmt::format(", facing: {}", facing), "") + "}");
        const double along = 2 * (1 - facing);
        EXPECT_TRUE(is_near(average(frame.velocity),
                            {1 - std::exp(-along), 1 - std::exp(-2.0), along > 0 ? (1 - std::exp(-along)) / along : 1},
                            3e-3))
            << facing;
    }
}

}  // namespace
}  // namespace mote::test
