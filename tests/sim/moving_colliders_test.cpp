#include <cmath>

#include "tests/support/support.hpp"

namespace mote::test {
namespace {

const FileMap cube{{"cube.obj", cube_obj}};
const std::array<std::string, 3> blocks{"box", "{type: mesh, file: cube.obj}", "{type: cylinder, radius: 0.5}"};

std::string lone(const std::string& position, const std::string& more = "") {
    return fmt::format("emitters: {{a: {{burst: 1, position: {}, {}}}}}\n", position, more);
}

std::string collider(const std::string& shape, const std::string& more) {
    return fmt::format("colliders: {{c: {{shape: {}, {}}}}}\n", shape, more);
}

/// A square sheet at `height(frame)`, for frames 0 to 24.
FileMap sheets(const std::function<double(int)>& height) {
    FileMap files;
    for (int frame = 0; frame <= 24; ++frame) {
        files[fmt::format("s.{:02}.obj", frame)] =
            fmt::format("v -1 {0} -1\nv 1 {0} -1\nv 1 {0} 1\nv -1 {0} 1\nf 1 2 3 4\n", height(frame));
    }
    return files;
}

/// A flat square, 2 m across, of 20 × 20 quads.
FileMap tiles() {
    std::string text;
    for (int x = -10; x <= 10; ++x) {
        for (int z = -10; z <= 10; ++z) text += fmt::format("v {} 0 {}\n", x / 10.0, z / 10.0);
    }
    for (int i = 1; i < 21 * 20; ++i) {
        if (i % 21 != 0) text += fmt::format("f {} {} {} {}\n", i, i + 1, i + 22, i + 21);
    }
    return {{"tiles.obj", text}};
}

const std::string sequence = "{type: mesh, file: 's.##.obj'}";

TEST(MovingColliders, ABatAddsItsOwnSpeedAtAnyStep) {
    for (const std::string& shape : blocks) {
        for (const std::string& time : {clock(1, 1, 1), clock(24, 7)}) {
            // Its face starts 1 m away at 4 m/s; the particle leaves at 4 × (1 + 0.5).
            const Frame frame = last_frame(
                time + lone("[0, 0.1, 0]") + collider(shape, "position: {keys: {0: [-1.5, 0, 0], 1: [2.5, 0, 0]}}"),
                cube);
            EXPECT_TRUE(is_near(frame.position[0], {4.5, 0.1, 0}, 1e-4)) << shape;
            EXPECT_TRUE(is_near(frame.velocity[0], {6, 0, 0}, 1e-5)) << shape;
        }
    }
}

TEST(MovingColliders, AGrowingSphereAndARisingPlaneThrow) {
    const Frame swollen =
        last_frame(clock(24) + lone("[2, 0, 0]") + collider("sphere", "restitution: 1, scale: {keys: {0: 1, 1: 3}}"));
    EXPECT_TRUE(is_near(swollen.position[0], {4, 0, 0}, 1e-4));
    const Frame lifted = last_frame(clock(24) + lone("[0, 1, 0]") +
                                    "planes: {p: {restitution: 1, point: {keys: {0: [0, 0, 0], 1: [0, 2, 0]}}}}");
    EXPECT_TRUE(is_near(lifted.position[0], {0, 3, 0}, 1e-4));
}

TEST(MovingColliders, AFastThinSheetMissesNothing) {
    const Frame frame = last_frame(clock(1) + "emitters: {a: {burst: 200, shape: box}}\n" +
                                   collider("{type: rectangle, size: [3, 3]}",
                                            "restitution: 0, position: {keys: {0: [0, -50, 0], 1f: [0, 50, 0]}}"));
    ASSERT_EQ(frame.count, 200U);
    for (const Vec3f& position : frame.position) EXPECT_NEAR(position.y, 50, 1e-3);
}

TEST(MovingColliders, ABeltBringsAParticleUpToItsSpeed) {
    // Friction of 5 m/s² takes 0.4 s, in which the particle falls 0.4 m behind.
    for (const int substeps : {1, 8}) {
        const Frame frame = last_frame(clock(24, substeps) + gravity + lone("[0, 0, 0]") +
                                       "planes: {p: {friction: 0.5, point: {keys: {0: [0, 0, 0], 2: [4, 0, 0]}}}}");
        EXPECT_TRUE(is_near(frame.position[0], {1.6, 0, 0}, 2e-4));
        EXPECT_TRUE(is_near(frame.velocity[0], {2, 0, 0}, 1e-6));
    }
}

TEST(MovingColliders, ATurntableHoldsUntilFrictionGivesOut) {
    // The angle is 90° × t³ … and at radius r friction must supply r·√(ω⁴ + α²).
    for (const std::string& shape : blocks) {
        const Frame frame =
            last_frame(clock(24, 2) + gravity +
                           "emitters: {a: {shape: {type: points, positions: [[0.3, 0.5, 0], [1.9, 0.5, 0]]}}}\n" +
                           collider(shape,
                                    "friction: 1, scale: [20, 1, 20], rotation: {keys: {0: [0, 0, 0], 1: [0, 90, 0]}, "
                                    "ease: ease_in, rate: 3}"),
                       cube);
        EXPECT_TRUE(is_near(frame.position[0], {0, 0.5, -0.3}, 2e-5)) << shape;
        EXPECT_TRUE(is_near(frame.velocity[0], {-0.3 * 1.5 * pi, 0, 0}, 1e-4)) << shape;
        EXPECT_GT(std::hypot(frame.position[1].x, frame.position[1].z), 2) << shape;
    }
}

TEST(MovingColliders, APaddleFlingsAlongTheHyperbolicCosine) {
    // Struck without a bounce, a particle on a frictionless paddle is at r₀·cosh ωt.
    for (const int substeps : {1, 8}) {
        const Frame frame = last_frame(clock(24, substeps) + lone("[1, 0.00001, 0]") +
                                       collider("{type: rectangle, size: [20, 1]}",
                                                "restitution: 0, rotation: {keys: {0: [0, 0, 0], 1: [0, 0, 90]}}"));
        EXPECT_TRUE(is_near(frame.position[0], {0, std::cosh(pi / 2), 0}, 3e-3));
    }
}

TEST(MovingColliders, ASlideLagsBehindAnyShapeThatSpeedsUp) {
    // The shape gains 8 m/s each second, and friction gives the particle 3 of that. Drag leaves it 3 × (1 − 1/e) m/s.
    for (const std::string& shape : blocks) {
        for (const double radius : {0.0, 0.05}) {
            const Frame frame = last_frame(
                clock(24, 4) + "forces: {gravity: {acceleration: [0, -10, 0]}, drag: {rate: 1}}\n" +
                    lone(fmt::format("[0, {}, 0.3]", 0.5 + radius), fmt::format("radius: {}", radius)) +
                    collider(shape,
                             "friction: 0.3, contact: radius, scale: [20, 1, 20], position: {keys: {0: [0, 0, 0], 1: "
                             "[4, 0, 0]}, ease: ease_in}"),
                cube);
            EXPECT_TRUE(is_near(frame.position[0], {3 / std::numbers::e, 0.5 + radius, 0.3}, 1e-5)) << shape;
            EXPECT_TRUE(is_near(frame.velocity[0], {3 - 3 / std::numbers::e, 0, 0}, 1e-5)) << shape;
        }
    }
}

TEST(MovingColliders, ASlideDoesNotCatchOnTheSeamsOfAFlatMesh) {
    // At 3 m/s over the mesh, a slide lasts 0.75 s and covers 9/8 m. The mesh adds 0.5 m in the second.
    for (const double x : {0.0, 100.0}) {
        for (const std::string start : {"shape: {type: rectangle, size: [0.5, 0.5]}, velocity: [3.5, 0, 0]",
                                        "velocity: {min: [3.5, 0, -1e-4], max: [3.5, 0, 1e-4]}"}) {
            const auto frame_at = [&](int last) {
                return last_frame(
                    clock(last, 4) + gravity +
                        fmt::format("emitters: {{a: {{burst: 200, position: [{}, 0, 0], {}}}}}\n", x - 0.5, start) +
                        collider("{type: mesh, file: tiles.obj}",
                                 fmt::format("friction: 0.4, position: {{keys: {{0: [{}, 0, 0], 1: [{}, 0, 0]}}}}", x,
                                             x + 0.5)),
                    tiles());
            };
            const Frame first = frame_at(0);
            const Frame last = frame_at(24);
            ASSERT_EQ(last.count, 200U);
            for (std::size_t i = 0; i < last.count; ++i)
                ASSERT_NEAR(last.position[i].x - first.position[i].x, 1.625, 1e-4) << x << ' ' << start;
        }
    }
}

TEST(MovingColliders, ABallOnASeamSlipsAsOnAWholeFace) {
    // Friction can hold it up to 1 m from the axis, so at 1.002 m it only creeps.
    const auto slipped = [](const std::string& shape, const FileMap& files) {
        return last_frame(clock(24, 4) + gravity + lone("[1.002, 0.05, 0]", "radius: 0.05, velocity: [0, 0, -2.004]") +
                              collider(shape, fmt::format("friction: 0.4, contact: radius, rotation: {{keys: {{0: [0, "
                                                          "0, 0], 1: [0, {}, 0]}}}}",
                                                          360 / std::numbers::pi)),
                          files)
            .position[0];
    };
    const FileMap halves{
        {"h.obj", "v -4 0 -4\nv 4 0 -4\nv 4 0 0\nv -4 0 0\nv 4 0 4\nv -4 0 4\nf 1 4 3 2\nf 4 6 5 3\n"}};
    EXPECT_LT(length(slipped("{type: mesh, file: h.obj}", halves) - slipped("{type: circle, radius: 4}", {})), 1e-4);
}

TEST(MovingColliders, ARiderLiftsOffWhenItsLiftFallsFasterThanGravity) {
    // The top falls by 2.5 t³, so it outruns gravity at 2/3 s. It has then fallen 20/27 m, and falls at 10/3 m/s.
    for (const std::string& shape : blocks) {
        const Frame frame = last_frame(
            clock(24, 4) + gravity + lone("[0.1, 0.5, 0.2]") +
                collider(shape,
                         "friction: 1, position: {keys: {0: [0, 0, 0], 1: [0, -2.5, 0]}, ease: ease_in, rate: 3}"),
            cube);
        EXPECT_NEAR(frame.position[0].y, 0.5 - 20.0 / 27 - 10.0 / 9 - 5.0 / 9, 1e-3) << shape;
    }
}

TEST(MovingColliders, ATumblingDrumKeepsWhatSlidesInIt) {
    for (const std::string& shape : blocks) {
        const Frame frame = last_frame(
            clock(48, 6) + gravity + "emitters: {a: {burst: 300, shape: {type: sphere, radius: 0.4}}}\n" +
                collider(shape, std::string(shape.find("mesh") == std::string::npos ? "inside: true, " : "") +
                                    "friction: 0.3, restitution: 0, rotation: {keys: {0: [0, 0, 0], 2: [360, 90, "
                                    "180]}}, scale: {keys: {0: 1.2, 2: 1}}"),
            cube);
        ASSERT_EQ(frame.count, 300U);
        for (const Vec3f& position : frame.position) ASSERT_LE(max_component(abs(position)), 0.5F) << shape;
    }
}

TEST(MovingColliders, AWallPushesOverARoughFloorWithoutRattling) {
    const Frame frame =
        last_frame(clock(48, 2) + gravity + "planes: {floor: {friction: 0.8}}\n" + "emitters: {a: {burst: 1}}\n" +
                   collider("box", "position: {keys: {0: [-0.6, 0, 0], 3: [2.4, 0, 0]}}"));
    EXPECT_TRUE(is_near(frame.position[0], {1.9, 0, 0}, 1e-4));
    EXPECT_TRUE(is_near(frame.velocity[0], {1, 0, 0}, 1e-6));
}

TEST(MovingColliders, RidingSpawnsNothing) {
    const std::string emitters = "emitters: {a: {burst: 1, position: [0.2, 0, 0.1], on_collision: {emit: b}}, b: {}}\n";
    const auto bobbing = [](int frame) { return 0.05 * (1 - std::cos(frame * pi / 12)); };
    const Frame on_mesh =
        last_frame(clock(24, 4) + gravity + emitters + collider(sequence, "friction: 0.5"), sheets(bobbing));
    EXPECT_EQ(on_mesh.count, 1);
    EXPECT_TRUE(is_near(on_mesh.position[0], {0.2, 0, 0.1}, 1e-3));

    const Frame on_lift = last_frame(clock(24, 4) + gravity + emitters +
                                     collider("circle", "position: {keys: {0.3: [0, 0, 0], 1.3: [0, 2, 0]}}"));
    EXPECT_EQ(on_lift.count, 1);
    EXPECT_TRUE(is_near(on_lift.position[0], {0.2, 1.4, 0.1}, 1e-5));
}

TEST(MovingColliders, StuckParticlesRideAlong) {
    for (const std::string& shape : blocks) {
        const Frame frame = last_frame(clock(24, 3) + lone("[0.25, 1, 0]", "velocity: [0, -5, 0], radius: 0.1") +
                                           collider(shape,
                                                    "response: stick, contact: radius, rotation: {keys: {0.5: [0, 0, "
                                                    "0], 1: [0, 0, 90]}}, scale: {keys: {0.5: 1, 0.75: 2}}"),
                                       cube);
        EXPECT_TRUE(is_near(frame.position[0], {-1.1, 0.5, 0}, 1e-5)) << shape;
        EXPECT_TRUE(is_near(frame.velocity[0], {-0.5 * pi, -pi, 0}, 1e-4)) << shape;
    }
    const Frame on_mesh = last_frame(clock(24) + lone("[0.2, 1, 0.1]") + collider(sequence, "response: stick"),
                                     sheets([](int frame) { return frame / 8.0; }));
    EXPECT_TRUE(is_near(on_mesh.position[0], {0.2, 3, 0.1}, 1e-5));
    EXPECT_TRUE(is_near(on_mesh.velocity[0], {0, 3, 0}, 1e-5));
}

TEST(MovingColliders, APressSqueezesParticlesOutAndNotThrough) {
    for (const std::string& shape : {blocks[0], blocks[1], blocks[2], std::string("{type: sphere, radius: 0.5}")}) {
        const auto frames = simulate(clock(24, 2) + gravity + "planes: {floor: {friction: 0.3}}\n" +
                                         "emitters: {a: {burst: 60, shape: {type: circle, radius: 0.4}}}\n" +
                                         collider(shape, "position: {keys: {0: [0, 1, 0], 1: [0, 0, 0]}}"),
                                     cube);
        ASSERT_EQ(frames.back().count, 60U) << shape;
        for (std::size_t i = 0; i < frames.back().count; ++i) {
            const Vec3f& position = frames.back().position[i];
            EXPECT_GE(position.y, -1e-12) << shape;
            EXPECT_GT(length(position), 0.499) << shape;
            EXPECT_LT(length(frames.back().velocity[i]), 30) << shape;
        }
    }
}

TEST(MovingColliders, APocketPressedOntoABoxLosesNoOne) {
    // An open pyramid, whose rim meets the table first.
    const FileMap bell{
        {"bell.obj", "v 0 0.3 0\nv -1 0 -1\nv 1 0 -1\nv 1 0 1\nv -1 0 1\nf 1 2 3\nf 1 3 4\nf 1 4 5\nf 1 5 2\n"}};
    const Frame frame = last_frame(
        clock(24) + gravity + "emitters: {a: {burst: 20, shape: {type: circle, radius: 0.5}}}\n" + R"(colliders:
  table: {shape: {type: box, size: [20, 0.05, 20]}, position: [0, -0.025, 0]}
  bell: {shape: {type: mesh, file: bell.obj}, position: {keys: {0: [0, 0.2, 0], 1: [0, -0.6, 0]}}})",
        bell);
    ASSERT_EQ(frame.count, 20U);
    for (const Vec3f& position : frame.position) {
        EXPECT_GE(position.y, 0);
        EXPECT_LT(length(position), 0.01);  // The closing walls have swept it under the apex.
    }
}

TEST(MovingColliders, ARollerSpawnsNoMoreAtFinerSteps) {
    const auto children = [](int substeps) {
        const Frame frame = last_frame(clock(48, substeps) + gravity + "planes: {floor: {friction: 0.5}}\n" +
                                       "emitters: {a: {burst: 1, on_collision: {emit: b}}, b: {}}\n" +
                                       collider("{type: cylinder, radius: 0.5}",
                                                "friction: 0.5, position: {keys: {0: [-1, 0.5, 0], 2: [1, 0.5, 0]}}, "
                                                "rotation: {keys: {0: [90, 0, 0], 2: [90, 0, -229]}}"));
        EXPECT_GT(frame.count, 1U) << substeps;
        EXPECT_GT(frame.position[0].x, 0.5) << substeps;  // The roller has pushed it along.
        return frame.count - 1;
    };
    EXPECT_LE(children(16), children(1) + 2);
}

TEST(MovingColliders, WhatKillsStillKillsTheStuck) {
    const std::string scene = lone("[0, 0.5, 0]", "velocity: [0, -1, 0]") +
                              "planes: {p: {point: [0, -1, 0], response: kill}}\n" +
                              collider("box", "response: stick, position: {keys: {0.1: [0, 0, 0], 1.1: [0, -3, 0]}}");
    EXPECT_EQ(last_frame(clock(14) + scene).count, 1);
    EXPECT_EQ(last_frame(clock(15) + scene).count, 0);
}

TEST(MovingColliders, WhatKillsMeetsAParticleInTheStepInWhichItSticks) {
    // Each particle is in the path of an obstacle that sticks, and the one that kills meets it within the same step.
    const std::string sweeping = "position: {keys: {0: [-0.6, 0, 0], 1: [23.4, 0, 0]}}";
    for (const char* trap : {"shape: box", "shape: sphere", "shape: rectangle, rotation: [0, 0, 90]"}) {
        const std::string carried = fmt::format(
            "colliders: {{bat: {{shape: box, response: stick, {}}}, "
            "trap: {{{}, scale: 0.2, position: [0.3, 0, 0], response: kill}}}}\n",
            sweeping, trap);
        EXPECT_EQ(last_frame(clock(1, 1) + lone("[0, 0, 0]", "lifetime: 9") + carried).count, 0) << trap;
        EXPECT_EQ(last_frame(clock(1, 1) + lone("[0, 0.4, 0]", "lifetime: 9") + carried).count, 1) << trap;
        const std::string overtaken = fmt::format(
            "colliders: {{wall: {{shape: box, response: stick, position: [0.51, 0, 0]}}, "
            "trap: {{{}, scale: 0.2, {}, response: kill}}}}\n",
            trap, sweeping);
        EXPECT_EQ(last_frame(clock(1, 1) + lone("[0, 0, 0]", "velocity: [9, 0, 0]") + overtaken).count, 0) << trap;
    }
}

TEST(WholeSphere, TooLargeForItsContainerComesToRest) {
    const Frame frame = last_frame(clock(24) + gravity + lone("[0, 0, 0]", "radius: 0.3") +
                                   collider("{type: sphere, radius: 0.25}", "inside: true, contact: radius"));
    EXPECT_TRUE(is_near(frame.position[0], {}, 3e-3));
    EXPECT_TRUE(is_near(frame.velocity[0], {}, 0));
}

TEST(WholeSphere, DoesNotRattleInAContainerThatClosesOnIt) {
    const Frame frame =
        last_frame(clock(48) + gravity + "emitters: {a: {burst: 1, radius: 0.05, on_collision: {emit: b}}, b: {}}\n" +
                   collider("box", "inside: true, contact: radius, scale: {keys: {0: 2, 1: [2, 0.04, 2]}}"));
    ASSERT_GT(frame.count, 1U);
    EXPECT_LT(frame.count, 40);
    EXPECT_NEAR(frame.position[0].y, 0, 0.02);
}

TEST(MovingColliders, ALeapPushesNoOneButBuriesNoOne) {
    const Frame frame =
        last_frame(clock(24) + "emitters: {a: {shape: {type: points, positions: [[2, 0, 0], [4, 0.4, 0]]}}}\n" +
                   collider("box", "position: {keys: {0: [0, 0, 0], 0.51: [4, 0, 0]}, ease: step}"));
    EXPECT_TRUE(is_near(frame.position[0], {2, 0, 0}, 0));
    EXPECT_TRUE(is_near(frame.position[1], {4, 0.5, 0}, 1e-5));
    EXPECT_TRUE(is_near(frame.velocity[1], {}, 0));
}

TEST(WholeSphere, RestsOneRadiusFromEveryShape) {
    for (const std::string& shape :
         {blocks[0], blocks[1], blocks[2], std::string("{type: capsule, radius: 0.25, height: 0.5}")}) {
        const Frame frame = last_frame(
            clock(48) + gravity + lone("[0, 1, 0]", "radius: 0.2") + collider(shape, "contact: radius"), cube);
        EXPECT_TRUE(is_near(frame.position[0], {0, 0.7, 0}, 1e-5)) << shape;
        EXPECT_TRUE(is_near(frame.velocity[0], {}, 0)) << shape;
    }
}

TEST(WholeSphere, GlancesOffAnEdge) {
    // A ball that overlaps the top by r·(1 − sin 45°) meets the edge at 45°, and is sent straight up.
    for (const std::string& shape : blocks) {
        const Frame frame = last_frame(
            clock(24) +
                lone(fmt::format("[-2, {}, 0]", 0.5 + 0.2 * std::sqrt(0.5)), "radius: 0.2, velocity: [3, 0, 0]") +
                collider(shape, "contact: radius, restitution: 1"),
            cube);
        EXPECT_TRUE(is_near(frame.velocity[0], {0, 3, 0}, 1e-4)) << shape;
    }
}

TEST(WholeSphere, SlidesOverSeamsAndFliesOffTheEnd) {
    const Frame frame = last_frame(clock(24) + gravity + lone("[-1.5, 0.6, 0.3]", "radius: 0.1, velocity: [4, 0, 0]") +
                                       collider(blocks[1], "contact: radius, scale: [3, 1, 3]"),
                                   cube);
    EXPECT_TRUE(is_near(frame.position[0], {2.5, 0.6 - 5 * square(0.25), 0.3}, 1e-3));
}

TEST(WholeSphere, AGrowingBallRisesWithoutHopping) {
    const Frame frame = last_frame(clock(24, 4) + gravity + "planes: {floor: {contact: radius, restitution: 0.9}}\n" +
                                   lone("[0, 0, 0]", "radius: 0.1, growth: 0.01"));
    EXPECT_TRUE(is_near(frame.position[0], {0, 0.11, 0}, 1e-5));
    EXPECT_TRUE(is_near(frame.velocity[0], {0, 0.01, 0}, 1e-6));
}

TEST(RoundColliders, ReflectAboutTheirTrueNormals) {
    // At 30° round a cylinder's side, a ray along −X leaves at 60°.
    const Frame side =
        last_frame(clock(24) + lone("[3, 0, 0.5]", "velocity: [-4, 0, 0]") + collider("cylinder", "restitution: 1"));
    EXPECT_TRUE(is_near(side.velocity[0], {2, 0, 2 * std::sqrt(3.0)}, 1e-5));
    // From one focus of an ellipse to the other, along a path as long as its major axis.
    const Frame focus = last_frame(clock(24) + lone("[-4, 0, 0]", "velocity: [6, 0, 8]") +
                                   collider("cylinder", "restitution: 1, inside: true, scale: [5, 1, 3]"));
    EXPECT_TRUE(is_near(focus.position[0], {4, 0, 0}, 1e-4));
}

TEST(MeshSequences, EmitFromWhereTheSurfaceIsAtBirth) {
    const Frame frame =
        last_frame(clock(24) + "emitters: {a: {rate: 100, inherit_velocity: 1, shape: " + sequence + "}}",
                   sheets([](int number) { return number / 8.0; }));
    ASSERT_EQ(frame.count, 100);
    for (const Vec3f& position : frame.position) EXPECT_NEAR(position.y, 3, 1e-5);
}

TEST(MeshSequences, FaultsNameTheFile) {
    const std::string scene = clock(24) + collider(sequence, "");
    FileMap files = sheets([](int /*frame*/) { return 0.0; });
    files["s.07.obj"] = "v -1 0 -1\nv 1 0 -1\nv 1 0 1\nv -1 0\nf 1 3 2 4\n";
    EXPECT_TRUE(contains(scene_errors(scene, files), "s.07.obj:4: a vertex needs three"));
    files.erase("s.07.obj");
    EXPECT_TRUE(contains(scene_errors(scene, files), "s.07.obj: is missing"));
}

}  // namespace
}  // namespace mote::test
