#include "core/runtime/parallel.hpp"
#include "tests/support/continuum.hpp"

namespace mote::test {
namespace {

/// What holds for water under both of its solvers.
class EitherWater : public testing::TestWithParam<std::string> {};

TEST_P(EitherWater, KeepsItsVolumeWhenShaken) {
    std::string keys;
    for (int i = 0; i < 9; ++i) keys += fmt::format("{}: [{}, 0.2, 0], ", 0.15 * i, 0.05 * (i % 2));
    const Frame frame = last_frame(clock(96) + gravity +
                                   fmt::format("colliders: {{tank: {{shape: {{type: box, size: [0.16, 0.4, 0.08]}}, "
                                               "inside: true, position: {{keys: {{{}}}, ease: smooth}}}}}}\n",
                                               keys) +
                                   "emitters: {a: " + lump(".16, .1, .08", "0, .05, 0", 0.01, GetParam()) + "}");
    EXPECT_NEAR(average(frame.position).y, 0.05, 0.0025);
}

// The glass's wall is thinner than an MPM cell, and its facets meet where nodes lie.
TEST_P(EitherWater, RestsAtItsLevelInAThinGlass) {
    constexpr int sides = 48;
    std::string obj;
    std::string bottom = "f";
    std::string floor = "f";
    for (const auto& [radius, height] : {std::pair{0.023, -0.012}, {0.023, 0.1}, {0.02, 0.1}, {0.02, 0.0}}) {
        for (int i = 0; i < sides; ++i)
            obj += fmt::format("v {} {} {}\n", radius * std::cos(2 * pi * i / sides), height,
                               radius * std::sin(2 * pi * i / sides));
    }
    for (int i = 0; i < 3 * sides; ++i) {
        const int next = i / sides * sides + (i + 1) % sides;
        obj += fmt::format("f {} {} {} {}\n", i + 1, i + sides + 1, next + sides + 1, next + 1);
    }
    for (int i = 0; i < sides; ++i) {
        bottom += fmt::format(" {}", i + 1);
        floor += fmt::format(" {}", 4 * sides - i);
    }
    const Frame frame =
        last_frame(clock(30) + gravity +
                       "colliders: {glass: {shape: {type: mesh, file: glass.obj}}}\nemitters: {a: {shape: {type: "
                       "cylinder, radius: 0.0195, height: 0.03}, position: [0, 0.015, 0], fill: {spacing: 0.0025}, " +
                       GetParam() + "}}",
                   {{"glass.obj", fmt::format("{}{}\n{}\n", obj, bottom, floor)}});
    const double depth = static_cast<double>(frame.count) * std::pow(0.0025, 3) / (pi * 0.02 * 0.02);
    EXPECT_NEAR(2 * average(frame.position).y, depth, 0.05 * depth);
    EXPECT_LT(mean(frame.count, [&](std::size_t i) { return length(frame.velocity[i]); }), 0.03);
    EXPECT_NEAR(mean(frame.count, [&](std::size_t i) { return cross(frame.position[i], frame.velocity[i]).y; }) /
                    (0.02 * 0.02 / 2),
                0, 0.2)
        << "it spins, in radians a second";
    for (const Vec3f& position : frame.position)
        ASSERT_TRUE(position.y > 0 && std::hypot(position.x, position.z) < 0.02F);
}

std::string splash_into_pool(const std::string& water, const std::string& whitewater, bool has_slug, int frames) {
    return clock(frames) + gravity +
           "colliders: {tank: {shape: {type: box, size: [0.3, 1, 0.15]}, position: [0, 0.5, 0], inside: "
           "true}}\nemitters:\n  foam: {radius: 0.001}\n  pool: " +
           lump(".3, .1, .15", "0, .05, 0", 0.0125, water + whitewater) +
           (has_slug
                ? "\n  slug: " + lump(".1, .1, .1", "0, .2, 0", 0.0125, "velocity: [0, -3, 0], " + water + whitewater)
                : "");
}

TEST_P(EitherWater, MakesWhitewaterOnlyWhenItSplashes) {
    const auto children = [&](double rate, bool has_slug) {
        const Frame frame = last_frame(
            splash_into_pool(GetParam(), fmt::format(", whitewater: {{emit: foam, rate: {}}}", rate), has_slug, 10));
        return static_cast<double>(std::ranges::count(frame.emitter, 0));
    };
    EXPECT_EQ(children(1, false), 0);
    const double some = children(1, true);
    EXPECT_TRUE(some > 500 && some < 6000) << some;
    EXPECT_NEAR(children(3, true), 3 * some, 0.3 * some);
}

TEST_P(EitherWater, FloatsItsFoam) {
    const Frame frame = last_frame(
        clock(24) + gravity +
        "colliders: {tank: {shape: {type: box, size: [0.1, 1, 0.1]}, position: [0, 0.5, 0], inside: true}}\nemitters:\n"
        "  foam: {radius: 0.001, shape: {type: points, positions: [[0, 0.02, 0], [0.02, 0.2, 0.01], [0.049, 0.001, "
        "0.02]]}}\n  pool: " +
        lump(".1, .1, .1", "0, .05, 0", 0.01, GetParam() + ", whitewater: {emit: foam}"));
    for (const std::size_t i : {0, 1, 2}) EXPECT_NEAR(frame.position[i].y, 0.1, i < 2 ? 0.008 : 0.02) << i;
}

// The fill has eight columns each way, where the tank has room for nine.
TEST(Water, ClosesTheGapsBetweenItsFillAndItsTank) {
    const Frame frame = last_frame(clock(36) + gravity +
                                   "colliders: {tank: {shape: {type: box, size: [0.09, 0.6, 0.09]}, position: [0, 0.3, "
                                   "0], inside: true}}\nemitters: {a: " +
                                   lump(".088, .16, .088", "0, .08, 0", 0.01, "matter: water") + "}");
    EXPECT_NEAR(2 * average(frame.position).y / (static_cast<double>(frame.count) * 1e-6 / square(0.09)), 1, 0.05);
}

INSTANTIATE_TEST_SUITE_P(Solvers, EitherWater,
                         testing::Values("matter: {type: water, bulk_modulus: 1e5}", "liquid: {}"),
                         [](const auto& water) { return water.index == 0 ? "Mpm" : "Sph"; });

TEST_P(EitherWater, HandsItsVelocityToWhitewaterUnlessThatInheritsNone) {
    const auto velocities = [&](const std::string& setting) {
        std::string scene = splash_into_pool(GetParam(), ", whitewater: {emit: foam}", true, 3);
        const Frame frame = last_frame(scene.insert(scene.find("radius: 0.001"), setting));
        return std::vector(frame.velocity.begin(), frame.velocity.end());
    };
    const std::vector<Vec3f> usual = velocities("");
    EXPECT_TRUE(usual == velocities("inherit_velocity: 1, "));
    EXPECT_FALSE(usual == velocities("inherit_velocity: 0, "));
}

}  // namespace
}  // namespace mote::test
