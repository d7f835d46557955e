#include <cmath>

#include "tests/support/support.hpp"

namespace mote::test {
namespace {

const std::vector<std::string> verlets{"verlet", "velocity_verlet"};
constexpr double tether_omega = 2 * pi;

Frame one_particle(const std::string& integrator, const std::string& time, const std::string& forces,
                   const std::string& emitter) {
    return last_frame(fmt::format("integrator: {}\n{}forces: {{{}}}\nemitters: {{a: {{burst: 1, {}}}}}", integrator,
                                  time, forces, emitter));
}

const std::string ten_down = "gravity: {acceleration: [0, -10, 0]}";
const std::string spring = fmt::format("tether: {{stiffness: {}}}", tether_omega* tether_omega);

TEST(Integrators, FallAsTheirFormulasSay) {
    const auto fall = [](const std::string& name, int substeps) {
        return 100 - one_particle(name, clock(24, substeps), ten_down, "position: [0, 100, 0]").position[0].y;
    };
    EXPECT_NEAR(fall("euler", 1), 5 * 23.0 / 24, 1e-5);
    EXPECT_NEAR(fall("semi_implicit_euler", 1), 5 * 25.0 / 24, 1e-5);
    for (const char* exact : {"verlet", "velocity_verlet", "rk4"}) {
        EXPECT_NEAR(fall(exact, 1), 5, 1e-5);
        EXPECT_NEAR(fall(exact, 256), 5, 1e-5);
    }
}

/// The order of convergence, from the error at two step sizes.
double order_of(const std::function<double(int)>& error, int substeps) {
    return std::log2(error(substeps) / error(2 * substeps));
}

TEST(Integrators, ConvergeAtTheirOrder) {
    for (const auto& [name, order] : std::map<std::string, int>{
             {"euler", 1}, {"semi_implicit_euler", 1}, {"verlet", 2}, {"velocity_verlet", 2}, {"rk4", 4}}) {
        const auto error = [integrator = name](int substeps) {
            const Frame frame = one_particle(integrator, clock(17, substeps), spring, "position: [1, 0, 0]");
            return std::hypot(frame.position[0].x - std::cos(tether_omega * 17 / 24),
                              frame.velocity[0].x / tether_omega + std::sin(tether_omega * 17 / 24));
        };
        EXPECT_NEAR(order_of(error, order == 1 ? 8 : 1), order, 0.25) << name;
    }
}

TEST(Integrators, VerletsStaySecondOrderWhenForcesReadTheVelocity) {
    for (const std::string& name : verlets) {
        const auto damped = [&](int substeps) {
            const Frame frame =
                one_particle(name, clock(24, substeps), "tether: {stiffness: 26, damping: 2}", "position: [1, 0, 0]");
            return std::hypot(frame.position[0].x - std::exp(-1) * (std::cos(5) + std::sin(5) / 5),
                              (frame.velocity[0].x + std::exp(-1) * 5.2 * std::sin(5)) / 5);
        };
        const auto quadratic = [&](int substeps) {
            return std::abs(
                one_particle(name, clock(24, substeps), "drag: {quadratic: 1}", "velocity: [3, 0, 0]").velocity[0].x -
                0.75);
        };
        EXPECT_NEAR(order_of(damped, 2), 2, 0.25) << name;
        EXPECT_NEAR(order_of(quadratic, 4), 2, 0.25) << name;
    }
}

TEST(Integrators, VerletsKeepASpringsEnergy) {
    for (const std::string& name : verlets) {
        const Frame frame = one_particle(name, clock(2400), spring, "position: [1, 0, 0]");
        EXPECT_NEAR(square(frame.position[0].x) + square(frame.velocity[0].x / tether_omega), 1, 0.02) << name;
    }
}

TEST(Integrators, VerletsAreExactForGravityAndLinearDrag) {
    for (const std::string& name : verlets) {
        for (const auto& [drag, rate] :
             std::map<std::string, double>{{"rate: 2", 2}, {"coefficient: 8", 2}, {"rate: 1000", 1000}}) {
            const Frame frame =
                one_particle(name, clock(24), fmt::format("{}, drag: {{{}}}", ten_down, drag), "mass: 4");
            const double speed = -10 / rate * std::expm1(-rate);
            EXPECT_NEAR(-frame.velocity[0].y / speed, 1, 1e-6) << name << drag;
            EXPECT_NEAR(-frame.position[0].y / ((10 - speed) / rate), 1, 1e-6) << name << drag;
        }
    }
}

TEST(Integrators, ANewbornFeelsAnAnimatedForceFromItsOwnBirth) {
    for (const char* name : {"verlet", "velocity_verlet", "rk4"}) {
        const Frame frame = one_particle(name, clock(2, 1, 2),
                                         "gravity: {acceleration: {keys: {0: [0, 0, 0], 1: [2, 0, 0]}}}", "start: 0.3");
        EXPECT_NEAR(frame.velocity[0].x, 1 - 0.09, 1e-6) << name;
    }
}

TEST(Integrators, AForceThatSwitchesOnAFrameActsFromThatFrame) {
    for (const char* name : {"verlet", "velocity_verlet", "rk4"}) {
        const Frame frame =
            one_particle(name, clock(24, 2),
                         "gravity: {acceleration: {keys: {0: [0, 0, 0], 12f: [4, 0, 0]}, ease: step}}", "mass: 1");
        EXPECT_NEAR(frame.velocity[0].x, 2, 1e-6) << name;
        EXPECT_NEAR(frame.position[0].x, 0.5, 1e-6) << name;
    }
}

TEST(Integrators, SlowMotionSurvivesFarFromTheOrigin) {
    EXPECT_NEAR(
        one_particle("verlet", clock(24, 64), "", "position: [1000, 0, 0], velocity: [0.04, 0, 0]").position[0].x,
        1000.04, 1e-4);
}

TEST(Integrators, ABlowUpNamesTheEmitterAndTheCure) {
    const std::string error =
        error_of([] { one_particle("euler", clock(200), "tether: {stiffness: 1e9}", "position: [1, 0, 0]"); });
    EXPECT_TRUE(contains(error, "emitter 'a'"));
    EXPECT_TRUE(contains(error, "substeps"));
}

}  // namespace
}  // namespace mote::test
