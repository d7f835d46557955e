// Steps are divided as far as the forces need.

#include <fmt/ranges.h>

#include "tests/support/support.hpp"

namespace mote::test {
namespace {

constexpr std::array dividing_integrators{"semi_implicit_euler", "verlet", "velocity_verlet", "rk4"};

std::string with_integrator(const char* integrator, int last_frame) {
    return fmt::format("{}integrator: {}\n", clock(last_frame, 4), integrator);
}

TEST(StiffForces, WhatFallsThroughAnAttractorKeepsItsEnergy) {
    for (const char* integrator : dividing_integrators) {
        const std::vector<Frame> frames = simulate(with_integrator(integrator, 48) + R"(
emitters: {a: {shape: sphere, burst: 100}}
forces: {attractor: {strength: 5, falloff: inverse_square}})");
        const auto energy = [](const Frame& frame, std::size_t i) {
            return length_squared(frame.velocity[i].as<double>()) / 2 -
                   5 / std::sqrt(length_squared(frame.position[i].as<double>()) + 1e-4);
        };
        for (std::size_t i = 0; i < 100; ++i) {
            EXPECT_LT(length(frames.back().position[i]), 1.1 * length(frames[0].position[i])) << integrator << i;
            // A first-order integrator loses a few hundredths of the energy in each pass.
            if (length(frames.back().position[i]) > 0.1 && integrator != std::string_view("semi_implicit_euler")) {
                EXPECT_NEAR(energy(frames.back(), i) / energy(frames[0], i), 1, 0.1) << integrator << i;
            }
        }
    }
}

TEST(StiffForces, AFastPassIsBentByRutherfordsAngle) {
    // tan(θ / 2) = strength / (b v²). A whole step covers a metre, twenty times b.
    const Frame frame = last_frame(clock(24, 4) + R"(
emitters: {a: {position: [-50.3, 0.05, 0], velocity: [100, 0, 0], burst: 1}}
forces: {attractor: {strength: 100, falloff: inverse_square, softening: 0.0001}})");
    EXPECT_NEAR(std::atan2(-frame.velocity[0].y, frame.velocity[0].x), 2 * std::atan(0.2), 0.002);
}

TEST(StiffForces, ALightParticleKeepsItsAmplitudeOnATetherOrAFormula) {
    for (const char* integrator : dividing_integrators) {
        for (const char* force : {"tether: {stiffness: 50}", "formula: {acceleration: [-50000 * x, 0, 0]}"}) {
            const Frame frame = last_frame(
                fmt::format("{}emitters: {{a: {{position: [1, 0, 0], mass: 0.001, burst: 1}}}}\nforces: {{{}}}",
                            with_integrator(integrator, 24), force));
            EXPECT_NEAR(square(frame.position[0].x) + square(frame.velocity[0].x) / 50000, 1, 0.05)
                << integrator << force;
        }
    }
}

TEST(StiffForces, AFormulaThatActsAsAWallThrowsNothingMuchHigherThanItFell) {
    for (const char* integrator : dividing_integrators) {
        const Frame frame = last_frame(with_integrator(integrator, 24) + R"(
emitters: {a: {burst: 50, position: [0, 1, 0], shape: {type: sphere, radius: 0.05}}}
forces: {formula: {acceleration: [0, "y < 0 ? -1e6 * y : -10", 0]}})");
        ASSERT_EQ(frame.count, 50U) << integrator;
        for (std::size_t i = 0; i < frame.count; ++i)
            EXPECT_NEAR(square(frame.velocity[i].y) / 20 + frame.position[i].y, 1, 0.25) << integrator;
    }
}

TEST(StiffForces, AreNotStiffOutsideTheirRegion) {
    const Frame frame = last_frame(clock(24) + R"(emitters: {a: {position: [100, 0, 0], mass: 1e-12, burst: 1}}
forces: {tether: {stiffness: 100, region: {shape: sphere}}})");
    EXPECT_EQ(frame.position[0], (Vec3f{100, 0, 0}));
}

TEST(StiffForces, AParticlesPathDoesNotDependOnItsNeighbours) {
    const auto path_among = [](const std::string& positions) {
        return last_frame(clock(24) + "emitters: {a: {shape: {type: points, positions: [" + positions + R"(]}}}
planes: {floor: {point: [0, -0.3, 0]}}
forces: {attractor: {strength: 5, falloff: inverse_square}, drag: {rate: 1}})");
    };
    const std::array<std::string, 5> starts{"[0.2, 0.1, 0]", "[9, 0, 0]", "[0.7, 0, 0.1]", "[0, 2, 0]", "[0.2, 0, 0]"};
    const Frame together = path_among(fmt::format("{}", fmt::join(starts, ", ")));
    for (std::size_t i = 0; i < starts.size(); ++i)
        EXPECT_EQ(together.position[i], path_among(starts[i]).position[0]) << i;
}

TEST(StiffForces, StrongDragAndDampingSettleUnderEveryIntegrator) {
    for (const char* integrator : dividing_integrators) {
        const std::string start = with_integrator(integrator, 12) + "emitters: {a: {position: [0, -1, 0], burst: 1}}\n";
        const std::string down = "forces: {gravity: {acceleration: [0, -10, 0]}, ";
        EXPECT_NEAR(last_frame(start + down + "drag: {rate: 1000}}").velocity[0].y, -0.01, 1e-6) << integrator;
        // Far beyond critical damping it creeps back at the rate stiffness / damping.
        EXPECT_NEAR(last_frame(start + "forces: {tether: {stiffness: 2000, damping: 2000}}").position[0].y,
                    -std::exp(-0.5), 0.002)
            << integrator;
    }
}

TEST(StiffForces, EachParticleIsDividedAloneAndStillMeetsObstaclesAndRaisesEvents) {
    const auto scene = [](int count) {
        return clock(24, 4) + fmt::format(R"(emitters:
  a: {{shape: sphere, position: [0, 1.1, 0], burst: {}, mass: {{min: 0.0005, max: 2}}, trail: {{emit: b, rate: 10}}}}
  b: {{}}
forces: {{tether: {{stiffness: 50, emitters: [a]}}}}
planes: {{floor: {{restitution: 1}}}})",
                                          count);
    };
    const Frame many = last_frame(scene(300));
    const Frame few = last_frame(scene(7));
    EXPECT_EQ(many.count, 3300U);
    for (std::size_t i = 0; i < 7; ++i) EXPECT_EQ(many.position[i], few.position[i]);
    for (std::size_t i = 0; i < 300; ++i) EXPECT_TRUE(many.position[i].y > 0 && length(many.position[i]) < 2.2) << i;
}

TEST(StiffForces, ClothAndMatterStayBoundedToo) {
    for (const char* body : {"shape: {type: grid, count: [3, 3]}, mass: 0.001, springs: {stiffness: 0.01}",
                             "shape: {type: box, size: [0.04, 0.04, 0.04]}, fill: {spacing: 0.01}, matter: elastic"}) {
        const Frame frame = last_frame(
            fmt::format("{}emitters: {{a: {{position: [0.01, 0, 0], {}}}}}\nforces: {{tether: {{stiffness: 200}}}}",
                        clock(6, 4), body));
        ASSERT_GE(frame.count, 9U) << body;
        for (const Vec3f& position : frame.position) EXPECT_LT(length(position), 1.6) << body;
    }
}

TEST(StiffForces, ThoseBeyondTheLimitAreRefusedByName) {
    EXPECT_TRUE(contains(error_of([] {
                             last_frame(clock(9) +
                                        "emitters: {bob: {position: [1, 0, 0], mass: 1e-9, burst: 1}}\n"
                                        "forces: {tether: {stiffness: 1e9}}");
                         }),
                         "the forces on emitter 'bob' need over 2.4e+06 steps a second"));
}

TEST(StiffForces, ClothGainsNoEnergyFromBouncing) {
    for (const char* integrator : {"semi_implicit_euler", "euler"}) {
        const std::vector<Frame> frames = simulate(with_integrator(integrator, 96) + gravity + R"(
emitters: {a: {shape: {type: grid, size: [1, 1], count: [8, 8]}, position: [0, 1, 0], rotation: [30, 0, 10], mass: 0.01,
               springs: {stiffness: 50, damping: 0}}}
planes: {floor: {restitution: 0.5}})");
        const auto energy = [](const Frame& frame) {
            return mean(frame.count, [&](std::size_t i) {
                return 10 * frame.position[i].y + length_squared(frame.velocity[i]) / 2;
            });
        };
        for (const Frame& frame : frames) EXPECT_LT(energy(frame), 10.01) << integrator;
        EXPECT_LT(energy(frames.back()), 2.5) << integrator;
    }
}

TEST(StiffForces, AWeightOnQuadraticDragCountsAsItsRateDoes) {
    const auto height = [](const std::string& drag) {
        return last_frame(clock(6) +
                          "emitters: {a: {burst: 1}}\nforces: {gravity: {acceleration: [0, -10, 0]}, drag: {" + drag +
                          "}}")
            .position[0]
            .y;
    };
    // A fall from rest under the drag k·v² reaches ln(cosh(√(g·k)·t)) / k.
    const double fallen = std::log(std::cosh(std::sqrt(10.0 * 50) / 4)) / 50;
    EXPECT_NEAR(height("quadratic: 50"), -fallen, 0.01 * fallen);
    EXPECT_NEAR(height("quadratic: 0.005, weight: 10000"), -fallen, 0.01 * fallen);
}

}  // namespace
}  // namespace mote::test
