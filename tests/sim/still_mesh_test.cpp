#include "tests/support/lumpy_ball.hpp"

namespace mote::test {
namespace {

/// Returns the last frame of 500 particles in a lumpy ball. A far plane reads their radius. If that varies, no SIMD
/// path can sweep the plane, and every step with an event is left to the ContactSolver.
Frame in_lumpy_ball(const std::string& surface, const std::string& forces, bool is_batched) {
    return last_frame(clock(18, 4) + fmt::format(R"(
forces: {{gravity: {{}}, {}}}
emitters:
  a: {{burst: 500, shape: {{type: sphere, radius: 0.7}}, direction: random, speed: 1, growth: {},
      on_collision: {{emit: b, min_speed: 1}}}}
  b: {{}}
planes: {{far: {{point: [0, -50, 0], contact: radius}}}}
colliders: {{c: {{shape: {{type: mesh, file: ball.obj}}, emitters: [a], {}}}}}
)",
                                                 forces, is_batched ? 0.0 : 0.01, surface),
                      {{"ball.obj", lumpy_ball(0, 0)}});
}

TEST(StillMeshes, BatchesFollowTheContactSolver) {
    for (const auto& [surface, forces] : std::vector<std::pair<std::string, std::string>>{
             {"restitution: 0.1", ""},
             {"restitution: 0, friction: 0.1", ""},
             {"restitution: 0.2, friction: 0.6", "drag: {rate: 2}"},
             {"restitution: 0.3, friction: 0.05, friction_model: scale", "noise: {strength: 3}"},
             {"restitution: 0.05, roughness: 0.4, friction: 0.2, scale: [1, 1.2, 1.5]", ""}}) {
        const Frame batched = in_lumpy_ball(surface, forces, true);
        const Frame single = in_lumpy_ball(surface, forces, false);
        EXPECT_GT(batched.count, 900U) << surface;
        EXPECT_NEAR(static_cast<double>(batched.count), static_cast<double>(single.count), 2) << surface;
        // The two may keep different gaps within the skin, and a path over many edges magnifies that.
        const double near =
            mean(500, [&](std::size_t i) { return length(batched.position[i] - single.position[i]) < 2e-3F ? 1 : 0; });
        EXPECT_GT(near, 0.98) << surface;
        EXPECT_NE(batched.position, single.position) << "The two frames must come from different solvers.";
    }
}

TEST(StillMeshes, KeepWhatSlidesAndSettlesInThem) {
    for (const auto& [x, substeps] : {std::pair(0.0, 1), std::pair(0.0, 8), std::pair(2000.0, 2)}) {
        for (const char* surface :
             {"restitution: 0", "restitution: 0.7, friction: 0.1", "restitution: 0, friction: 0.4"}) {
            const Frame frame = last_frame(
                clock(48, substeps) + "forces: {gravity: {}, noise: {strength: 6}}\n" +
                    fmt::format(
                        "colliders: {{c: {{shape: {{type: mesh, file: ball.obj}}, position: [{0}, {0}, 0], {1}}}}}\n"
                        "emitters: {{a: {{burst: 500, position: [{0}, {0}, 0], shape: {{type: sphere, radius: 0.6}}, "
                        "direction: random, speed: {{min: 0, max: 30}}}}}}\n",
                        x, surface),
                {{"ball.obj", lumpy_ball(0, 0)}});
            EXPECT_EQ(count_beyond(frame, {x, x, 0}, 1.15), 0) << x << ' ' << substeps << ' ' << surface;
        }
    }
}

TEST(StillMeshes, ASlideAlongAValleyFeelsTheFrictionOfBothSides) {
    // The valley falls by 3 in 4, and its sides rise from it at 30 degrees.
    const Vec3 down{0.8, -0.6, 0};
    const Vec3 up{0.6, 0.8, 0};
    std::string valley;
    for (int i = 0; i <= 20; ++i) {
        for (const double z : {-1.0, 0.0, 1.0}) {
            const Vec3 point = down * (i / 4.0) + up * (std::abs(z) / std::numbers::sqrt3) + Vec3{0, 0, z};
            valley += fmt::format("v {:.9f} {:.9f} {}\n", point.x, point.y, point.z);
        }
    }
    for (int i = 0; i < 60; ++i) {
        if (i % 3 != 2) valley += fmt::format("f {} {} {} {}\n", i + 1, i + 2, i + 5, i + 4);
    }
    for (const int substeps : {1, 8}) {
        const Frame frame =
            last_frame(clock(24, substeps) + gravity +
                           "emitters: {a: {burst: 1, position: [0.080006, -0.059992, 0], velocity: [0.8, -0.6, 0]}}\n" +
                           "colliders: {c: {shape: {type: mesh, file: valley.obj}, friction: 0.25, restitution: 0}}",
                       {{"valley.obj", valley}});
        const double gain = 6 - 0.25 * 8 / std::cos(pi / 6);
        EXPECT_TRUE(is_near(frame.position[0], down * (1.1 + gain / 2), 2e-4)) << substeps;
        EXPECT_TRUE(is_near(frame.velocity[0], down * (1 + gain), 2e-4)) << substeps;
    }
}

TEST(StillMeshes, ARidgeDoesNotHoldAParticleAsAValleyWould) {
    const Frame frame = last_frame(
        clock(48, 4) + gravity + "emitters: {a: {burst: 1, position: [0, 1e-5, 1e-6], velocity: [1, 0, 0]}}\n" +
            "colliders: {c: {shape: {type: mesh, file: roof.obj}, restitution: 0}}",
        {{"roof.obj", "v -1 -.1 -9\nv -1 0 0\nv -1 -.1 9\nv 9 -.1 -9\nv 9 0 0\nv 9 -.1 9\nf 1 2 5 4\nf 2 3 6 5\n"}});
    EXPECT_NEAR(frame.position[0].z, 10.0 / 90 * 2, 1e-3);
}

TEST(ShallowValleys, DoNotCatchWhatCrossesThem) {
    // The particle climbs a slope of 1 in 10,000, which slows it by 1 mm/s each second. Without friction, it makes no
    // difference whether the mesh moves along the valley.
    for (const auto& [speed, motion] : {std::pair(0.001, ""), std::pair(1.0, ""),
                                        std::pair(1.0, ", position: {keys: {0: [0, 0, 0], 1: [0, 0, 1]}}")}) {
        const Frame frame = last_frame(
            clock(24, 4) + gravity +
                fmt::format("emitters: {{a: {{burst: 1, position: [{}, 0, 0.3], velocity: [{}, 0, 0]}}}}\n"
                            "colliders: {{c: {{shape: {{type: mesh, file: ramp.obj}}, restitution: 0{}}}}}",
                            -0.49 * speed, speed, motion),
            {{"ramp.obj", "v -2 0 -4\nv 0 0 -4\nv 2 2e-4 -4\nv -2 0 2\nv 0 0 2\nv 2 2e-4 2\nf 1 4 5 2\nf 2 5 6 3\n"}});
        EXPECT_NEAR(frame.velocity[0].x, speed - 0.00051, 2e-5) << speed << motion;
    }
}

TEST(StillMeshes, KeepWhatAScriptNudgesOrASolidJumpsOnto) {
    const auto frame_with = [](const std::string& script, const std::string& solid) {
        return last_frame(
            clock(48, 4) + gravity +
                "colliders: {tank: {shape: {type: mesh, file: cube.obj}, rotation: [0, 0, 30], friction: 0.1, "
                "restitution: 0}" +
                solid +
                "}\n"
                "emitters: {a: {burst: 300, shape: {type: sphere, radius: 0.3}, direction: random, speed: 1" +
                script + "}}\n",
            {{"cube.obj", cube_obj}});
    };
    EXPECT_EQ(count_beyond(frame_with(", each_step: 'position += [0, 1e-12, 0]'", ""), {}, 0.87), 0);
    for (const std::string shape :
         {"{type: sphere, radius: 0.2}", "{type: box, size: [0.3, 0.3, 0.3]}", "{type: cylinder, radius: 0.2}"}) {
        const std::string solid =
            ", b: {shape: " + shape + ", position: {ease: step, keys: {0: [0, 3, 0], 1.01: [-0.18, -0.6, 0]}}}";
        EXPECT_EQ(count_beyond(frame_with("", solid), {}, 0.87), 0) << shape;
    }
}

TEST(StillMeshes, ASlideAcrossEdgesStopsAtAnotherCollider) {
    std::string floor;
    for (int i = 0; i <= 200; ++i) floor += fmt::format("v {0} 0 -1\nv {0} 0 1\n", i / 100.0);
    for (int i = 0; i < 200; ++i) floor += fmt::format("f {} {} {} {}\n", 2 * i + 1, 2 * i + 2, 2 * i + 4, 2 * i + 3);
    // The particle slows by 1 m/s each second, and so meets the wall at 1 m/s, after a second. It leaves at half that.
    const std::vector<Frame> frames =
        simulate(clock(48, 1) + gravity +
                     "emitters: {a: {burst: 1, position: [0.1, 0, 0.3], velocity: [2, 0, 0]}}\n"
                     "planes: {wall: {point: [1.6, 0, 0], normal: [-1, 0, 0], restitution: 0.5}}\n"
                     "colliders: {floor: {shape: {type: mesh, file: floor.obj}, friction: 0.1, restitution: 0}}",
                 {{"floor.obj", floor}});
    EXPECT_TRUE(is_near(frames[12].position[0], {0.975, 0, 0.3}, 1e-5));
    EXPECT_TRUE(is_near(frames[48].position[0], {1.475, 0, 0.3}, 1e-5));
}

}  // namespace
}  // namespace mote::test
