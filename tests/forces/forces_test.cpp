#include <cmath>

#include "forces/simplex_curl.hpp"
#include "tests/support/support.hpp"

namespace mote::test {
namespace {

/// The accelerations at t = 0, from the velocity gained in a microsecond.
std::vector<Vec3> accelerations(const std::string& forces, const std::string& emitter, const std::string& more = "") {
    const auto frames = simulate(
        fmt::format("{}{}forces: {{{}}}\nemitters: {{a: {{{}}}}}", more, clock(1, 1, 1000000), forces, emitter));
    std::vector<Vec3> found;
    for (std::size_t i = 0; i < frames[1].count; ++i)
        found.push_back((frames[1].velocity[i] - frames[0].velocity[i]).as<double>() * 1e6);
    return found;
}

const std::string cloud = "shape: {type: box, size: [90, 90, 90]}, burst: 40000";

TEST(Tether, PullsByHookesLawFromItsRestLength) {
    const std::string tether = "tether: {position: [1, 0, 0], stiffness: 6, rest_length: 2}";
    EXPECT_TRUE(is_near(accelerations(tether, "burst: 1, position: [1, 3, 0], mass: 2")[0], {0, -3, 0}, 1e-5));
    EXPECT_TRUE(is_near(accelerations(tether, "burst: 1, position: [1, 0, 1]")[0], {0, 0, 6}, 1e-5));
    EXPECT_TRUE(is_near(accelerations(tether, "burst: 1, position: [1, 0, 0]")[0], {0, 0, 0}, 0));
}

TEST(Tether, DampingLeavesAnOrbitAlone) {
    const Frame frame = last_frame(clock(48, 16) +
                                   "forces: {tether: {stiffness: 4, damping: 3}}\nemitters: {a: {burst: 1, position: "
                                   "[1, 0, 0], velocity: [0, 2, 0]}}");
    EXPECT_TRUE(is_near(frame.position[0], {std::cos(4), std::sin(4), 0}, 1e-4));
}

TEST(Drag, ACoefficientSlowsEachMassAtItsOwnRate) {
    const Frame frame = last_frame(clock(24) +
                                   "forces: {drag: {coefficient: 2}}\nemitters: {a: {burst: 300, velocity: [1, 0, 0], "
                                   "mass: {min: 0.01, max: 9}}}");
    for (std::size_t i = 0; i < frame.count; ++i) ASSERT_NEAR(frame.velocity[i].x, std::exp(-2 / frame.mass[i]), 1e-6);
}

TEST(Drag, QuadraticDragHasItsTerminalSpeed) {
    const Frame frame =
        last_frame(clock(96) + "forces: {gravity: {}, drag: {quadratic: 2}}\nemitters: {a: {burst: 1}}");
    EXPECT_NEAR(-frame.velocity[0].y, std::sqrt(9.81 / 2), 1e-5);
}

TEST(Forces, ActOnlyOnTheirEmitters) {
    const Frame frame =
        last_frame(clock(24) + "forces: {gravity: {emitters: [b]}}\nemitters: {a: {burst: 1}, b: {burst: 1}}");
    EXPECT_EQ(frame.velocity[0].y, 0);
    EXPECT_FLOAT_EQ(frame.velocity[1].y, -9.81F);
}

TEST(CurlNoise, HasItsStrengthAndNoDrift) {
    for (const char* settings : {"frequency: 1", "octaves: 4, frequency: 3", "evolution: 2"}) {
        const auto field = accelerations(fmt::format("curl_noise: {{strength: 5, {}}}", settings), cloud);
        EXPECT_NEAR(std::sqrt(mean(field.size(), [&](std::size_t i) { return length_squared(field[i]); })), 5, 0.2)
            << settings;
        for (int axis = 0; axis < 3; ++axis)
            EXPECT_NEAR(mean(field.size(), [&](std::size_t i) { return field[i][axis]; }), 0, 0.06);
    }
}

TEST(CurlNoise, OffsetFrequencyAndSeedChooseThePattern) {
    const Vec3 plain = accelerations("curl_noise: {strength: 1}", "burst: 1, position: [3, 2, 1]")[0];
    EXPECT_TRUE(is_near(accelerations("curl_noise: {strength: 1, offset: [1, 1, 0], frequency: 0.5}",
                                      "burst: 1, position: [5, 3, 2]")[0],
                        plain, 1e-5));
    EXPECT_FALSE(is_near(accelerations("curl_noise: {strength: 1}", "burst: 1, position: [3, 2, 1]", "seed: 1\n")[0],
                         plain, 1e-3));
}

Vec3 curl_at(const Vec3& point, std::optional<double> phase) {
    Vec3Lanes position{};
    Vec3Lanes sum{};
    position.set(0, point);
    add_simplex_curl(position, {0, 1}, {{}, 1, 1, phase, 0x123456789ABCDEF}, sum);
    return sum[0];
}

TEST(CurlNoise, HasNoDivergenceEvenFarAway) {
    double divergence = 0;
    double slopes = 0;
    for (int i = 0; i < 500; ++i) {
        const Vec3 point{1e6 + 0.37 * i, -0.61 * i, 0.113 * i};
        double trace = 0;
        for (int axis = 0; axis < 3; ++axis) {
            Vec3 step{};
            step[axis] = 1e-3;
            const double slope = (curl_at(point + step, 0.4)[axis] - curl_at(point - step, 0.4)[axis]) / 2e-3;
            trace += slope;
            slopes += std::abs(slope);
        }
        divergence += std::abs(trace);
    }
    EXPECT_LT(divergence, 1e-3 * slopes);
}

TEST(CurlNoise, EvolvesWithoutJumps) {
    const Vec3 point{0.3, 0.8, 0.1};
    for (const double phase : {-1.0, 0.0, 3.0})
        EXPECT_TRUE(is_near(curl_at(point, phase - 1e-6), curl_at(point, phase + 1e-6), 1e-4));
    EXPECT_FALSE(is_near(curl_at(point, 0), curl_at(point, 1), 0.05));
}

}  // namespace
}  // namespace mote::test
