#include <cmath>

#include "tests/support/support.hpp"

namespace mote::test {
namespace {

/// A square from −size to size in XZ, of 2n² triangles.
std::string sheet_obj(int n, double size) {
    std::string text;
    for (int i = 0; i < square(n + 1); ++i) {
        const int row = i / (n + 1);
        text += fmt::format("v {} 0 {}\n", size * (2.0 * (i % (n + 1)) / n - 1), size * (2.0 * row / n - 1));
    }
    for (int i = 0; i < n * n; ++i) {
        const int corner = i / n * (n + 1) + i % n + 1;
        text += fmt::format("f {} {} {} {}\n", corner, corner + 1, corner + n + 2, corner + n + 1);
    }
    return text;
}

const FileMap meshes{{"cube.obj", cube_obj}, {"sheet.obj", sheet_obj(40, 4)}};

std::string one(const std::string& settings) { return "emitters: {a: {burst: 1, " + settings + "}}\n"; }

/// The same floor at y = 0, made of each kind of obstacle.
std::vector<std::string> floors(const std::string& surface) {
    return {"planes: {floor: {" + surface + "}}\n",
            "colliders: {floor: {shape: {type: box, size: [8, 2, 8]}, position: [0, -1, 0], " + surface + "}}\n",
            "colliders: {floor: {shape: {type: box, size: [8, 8, 8]}, position: [0, 4, 0], inside: true, " + surface +
                "}}\n",
            "colliders: {floor: {shape: {type: mesh, file: sheet.obj}, " + surface + "}}\n"};
}

Frame on(const std::string& obstacle, const std::string& rest) { return last_frame(rest + obstacle, meshes); }

TEST(Impacts, ABounceDoesNotDependOnTheStep) {
    const double since = 0.5 - std::sqrt(0.2);
    for (const std::string& floor : floors("")) {
        for (const int fps : {2, 24, 240}) {
            const Frame frame = on(floor, clock(fps / 2, 1, fps) + gravity + one("position: [0, 1, 0]"));
            EXPECT_NEAR(frame.position[0].y, std::sqrt(5) * since - 5 * square(since), 1e-5) << floor << fps;
        }
    }
}

TEST(Impacts, ABounceUnderHeavyDragDoesNotEither) {
    // It loses 100 m/s a metre: 50 m/s are left at the floor, and 25 carry it 0.25 m back up.
    for (const int substeps : {1, 64}) {
        const Frame frame = on(floors("")[0], clock(24, substeps) + "forces: {drag: {rate: 100}}\n" +
                                                  one("position: [0, 0.5, 0], velocity: [0, -100, 0]"));
        EXPECT_NEAR(frame.position[0].y, 0.25, 1e-4);
    }
}

TEST(Impacts, AnElasticBallKeepsItsHeight) {
    const Frame frame = on(floors("restitution: 1")[0], clock(2400) + gravity + one("position: [0, 1, 0]"));
    EXPECT_NEAR(frame.position[0].y + square(frame.velocity[0].y) / 20, 1, 1e-6);
    EXPECT_GE(frame.position[0].y, 0);
}

TEST(Impacts, NeitherBouncingNorSlidingChangesASpringsEnergy) {
    for (const char* integrator : {"verlet", "velocity_verlet", "rk4"}) {
        const std::string start = fmt::format("integrator: {}\n{}", integrator, clock(240, 4));
        const std::vector<Frame> frames =
            simulate(start + "forces: {tether: {stiffness: 500, position: [0, -0.2, 0]}}\n" +
                     one("position: [0, 1, 0]") + floors("restitution: 1")[0]);
        // The spring keeps its energy without a floor too, but then swings below it.
        for (const Frame& frame : frames) ASSERT_GE(frame.position[0].y, -1e-6) << integrator;
        const Frame& bounced = frames.back();
        EXPECT_NEAR((square(bounced.position[0].y + 0.2) + square(bounced.velocity[0].y) / 500) / 1.44, 1, 0.06)
            << integrator;
        for (const std::string& floor : floors("restitution: 0")) {
            const Frame slid =
                on(floor, start + "forces: {gravity: {}, tether: {stiffness: 2000}}\n" + one("position: [1, 0, 0]"));
            EXPECT_NEAR(square(slid.position[0].x) + square(slid.velocity[0].x) / 2000, 1, 0.03) << integrator << floor;
            EXPECT_NEAR(slid.position[0].y, 0, 1e-4) << integrator << floor;
        }
    }
}

TEST(Impacts, FrictionModels) {
    for (const auto& [model, kept] : std::map<std::string, double>{{"scale", 3}, {"coulomb", 4 - 0.25 * 1.5 * 2}}) {
        for (const std::string& floor : floors("friction: 0.25, friction_model: " + model)) {
            EXPECT_TRUE(is_near(on(floor, clock(24) + one("position: [0, 0.9, 0], velocity: [4, -2, 0]")).velocity[0],
                                {kept, 1, 0}, 1e-6))
                << floor;
        }
    }
}

TEST(Impacts, SpheresAndEllipsoidsReflectAboutTheirNormal) {
    const std::string shot = clock(1) + one("position: [0.6, 100, 0], velocity: [0, -5000, 0]");
    EXPECT_TRUE(
        is_near(on("colliders: {c: {shape: sphere, restitution: 1}}", shot).velocity[0], {4800, 1400, 0}, 0.05));
    // On x² + y²/4 = 1 at x = 0.6, the normal is along (3, 2).
    EXPECT_TRUE(is_near(
        on("colliders: {c: {shape: sphere, scale: [2, 1, 1], rotation: [0, 0, 90], restitution: 1}}", shot).velocity[0],
        Vec3{12, -5, 0} * (5000.0 / 13), 0.05));
}

TEST(Impacts, ASheetStopsBulletsFromBothSidesEvenOnItsVertices) {
    const Frame frame = on(floors("restitution: 1")[3], clock(1) + R"(emitters:
        {a: {burst: 1, position: [0, 1, 0], velocity: [0, -1000, 0]}, b: {burst: 1, position: [0.3, -1, 0.1], velocity: [0, 1000, 0]}}
)");
    EXPECT_NEAR(frame.position[0].y, 1000.0 / 24 - 1, 1e-4);
    EXPECT_NEAR(frame.position[1].y, 1 - 1000.0 / 24, 1e-4);
}

TEST(Impacts, AnArcThatRisesBesideASheetAndFallsOnItInOneStepLands) {
    const Frame frame =
        on(floors("restitution: 0")[3], clock(1, 1, 1) + gravity + one("position: [-5, -0.1, 0], velocity: [3, 4, 0]"));
    EXPECT_TRUE(is_near(frame.position[0], {-2, 0, 0}, 1e-5));
}

TEST(Rest, ALandedParticleIsExactlyStill) {
    for (const std::string& floor : floors("")) {
        for (const char* integrator : {"euler", "semi_implicit_euler", "verlet", "velocity_verlet", "rk4"}) {
            const auto frames = simulate(fmt::format("integrator: {}\n{}{}{}{}", integrator, clock(72, 16), gravity,
                                                     floor, one("position: [0.1, 1, 0]")),
                                         meshes);
            EXPECT_EQ(frames[48].position[0], frames[72].position[0]) << floor << integrator;
            EXPECT_EQ(frames[72].velocity[0], Vec3f{});
            EXPECT_NEAR(frames[72].position[0].y, 1e-6, 1e-6);
        }
    }
}

TEST(Rest, StaticFrictionHoldsUntilTheSlopeIsTooSteep) {
    const auto slide = [](double friction) {
        return on(fmt::format("planes: {{ramp: {{normal: [3, 4, 0], friction: {}}}}}", friction),
                  clock(24) + gravity + one("mass: 1"))
            .position[0];
    };
    EXPECT_EQ(slide(0.76), Vec3f{});
    EXPECT_TRUE(is_near(slide(0.5), Vec3{0.8, -0.6, 0} * ((6 - 0.5 * 8) / 2), 1e-5));
}

TEST(Rest, AParticleWakesWhenTheForceTurns) {
    const std::string forces =
        "forces: {gravity: {acceleration: {keys: {0: [0, -10, 0], 1: [0, 2, 0]}, ease: step}}}\n";
    EXPECT_NEAR(on(floors("")[0], clock(48) + forces + one("mass: 1")).position[0].y, 1, 1e-5);
}

TEST(Rest, ANarrowWedgeHoldsAParticleStill) {
    for (const char* restitution : {"0", "0.5", "0.9"}) {
        const auto frames =
            simulate(fmt::format("{0}{1}planes: {{l: {{normal: [1, 0.02, 0], restitution: {2}}}, r: {{normal: [-1, "
                                 "0.02, 0], restitution: {2}}}}}\n{3}",
                                 clock(120), gravity, restitution, one("position: [0.003, 1, 0]")));
        EXPECT_TRUE(is_near(frames[120].position[0], {0, 0, 0}, 1e-4)) << restitution;
        EXPECT_EQ(frames[120].position[0], frames[110].position[0]);
        EXPECT_EQ(frames[120].velocity[0], Vec3f{});
    }
}

TEST(Sliding, StopsAfterTheCoulombDistance) {
    for (const int substeps : {1, 16, 256}) {
        for (const std::string& floor : floors("friction: 0.1")) {
            const Frame frame = on(floor, clock(48, substeps) + gravity + one("velocity: [0.96, 0, 0.72]"));
            EXPECT_TRUE(is_near(frame.position[0], Vec3{0.8, 0, 0.6} * 0.72, 1e-5)) << floor << substeps;
            EXPECT_EQ(frame.velocity[0], Vec3f{});
        }
    }
}

TEST(Sliding, ScaleFrictionActsOnlyAtImpacts) {
    for (const std::string& floor : floors("friction: 0.5, friction_model: scale")) {
        EXPECT_NEAR(on(floor, clock(48, 4) + gravity + one("velocity: [1, 0, 0]")).position[0].x, 2, 1e-5) << floor;
    }
}

TEST(Sliding, FrictionAndDragTogether) {
    // v′ = −1 − 2v from 3 m/s stops after ½·ln 7 s.
    const Frame frame =
        on(floors("friction: 0.1")[0], clock(48) + "forces: {gravity: {acceleration: [0, -10, 0]}, drag: {rate: 2}}\n" +
                                           one("velocity: [3, 0, 0]"));
    EXPECT_NEAR(frame.position[0].x, (3 - std::log(7) / 2) / 2, 1e-6);
}

TEST(Sliding, ACurvedSlideIsTheSameOnAPlaneAsOnAMeshAndAtAnyStep) {
    const std::string rest =
        "forces: {gravity: {acceleration: [0, -10, 1]}}\n" + one("position: [-2, 0, 0], velocity: [3, 0, 0]");
    // Thrown across a slope with friction f = 2 and pull a = 1, it stops 2f·v² / (4f² − a²) along
    // and a·v² / 4(f² − a²) down.
    for (const std::string& floor : floors("friction: 0.2")) {
        for (const int substeps : {1, 32}) {
            const Frame frame = on(floor, clock(72, substeps) + rest);
            EXPECT_TRUE(is_near(frame.position[0], {-2 + 2.4, 0, 0.75}, 0.06 / substeps + 0.002)) << floor << substeps;
            EXPECT_EQ(frame.velocity[0], Vec3f{});
        }
    }
}

TEST(Sliding, AParticleOnAPlaneStillMeetsOtherObstacles) {
    const Frame frame = on("planes: {floor: {}, wall: {point: [1, 0, 0], normal: [-1, 0, 0]}}",
                           clock(48, 4) + gravity + one("velocity: [1, 0, 0]"));
    EXPECT_TRUE(is_near(frame.position[0], {0.5, 0, 0}, 1e-5));
}

TEST(Sliding, FallsFromAnEdgeAtTheRightMoment) {
    for (const char* shape : {"box", "{type: mesh, file: cube.obj}"}) {
        const Frame frame = on(fmt::format("colliders: {{c: {{shape: {}}}}}", shape),
                               clock(24) + gravity + one("position: [0, 0.5, 0.1], velocity: [0.7, 0, 0]"));
        EXPECT_TRUE(is_near(frame.position[0], {0.7, 0.5 - 5 * square(1 - 0.5 / 0.7), 0.1}, 1e-4)) << shape;
    }
}

TEST(Sliding, LeavesASphereAtTwoThirdsOfItsHeight) {
    // From then on the horizontal speed stays at √(⅔·g·R) × ⅔.
    for (const int substeps : {1, 16}) {
        const Frame frame = on("colliders: {c: {shape: sphere}}",
                               clock(72, substeps) + gravity + one("position: [0, 1, 0], velocity: [0.01, 0, 0]"));
        EXPECT_NEAR(frame.velocity[0].x, std::sqrt(20.0 / 3) * 2 / 3, 3e-3) << substeps;
    }
}

TEST(Sliding, SwingsInABowlAsAPendulum) {
    // Released from the horizontal, it is back after 7.4163·√(R/g).
    const Frame frame =
        on("colliders: {c: {shape: sphere, inside: true, restitution: 0}}",
           clock(48) + "forces: {gravity: {acceleration: [0, -13.7504, 0]}}\n" + one("position: [1, 0, 0]"));
    EXPECT_TRUE(is_near(frame.position[0], {1, 0, 0}, 1e-3));
    EXPECT_TRUE(is_near(frame.velocity[0], {0, 0, 0}, 0.05));
}

TEST(Births, OnASheetBelongToTheSideTheyMoveToward) {
    EXPECT_NEAR(on(floors("")[3], clock(24) + one("velocity: [0, -1, 0]")).position[0].y, -1, 1e-5);
    EXPECT_NEAR(on(floors("")[3], clock(24) + one("velocity: [0, 1, 0]")).position[0].y, 1, 1e-5);
    // One that does not move goes outside a closed mesh, and so falls from its underside.
    EXPECT_NEAR(on("colliders: {c: {shape: {type: mesh, file: cube.obj}}}",
                   clock(24) + gravity + one("position: [0.1, -0.5, 0]"))
                    .position[0]
                    .y,
                -5.5, 1e-5);
}

TEST(Births, InsideASolidAreMovedOutWithoutAKick) {
    const std::string buried = clock(24) + one("position: [0.1, -0.3, 0]");
    EXPECT_TRUE(is_near(on("planes: {p: {}}", buried).position[0], {0.1, 0, 0}, 1e-5));
    EXPECT_TRUE(is_near(on("colliders: {c: {shape: box}}", buried).position[0], {0.1, -0.5, 0}, 1e-5));
    EXPECT_TRUE(
        is_near(on("colliders: {c: {shape: sphere}}", buried).position[0], normalized(Vec3{0.1, -0.3, 0}), 1e-5));
    const Vec3f squeezed = on("colliders: {c: {shape: box}}\nplanes: {p: {point: [0, -0.5, 0]}}", buried).position[0];
    EXPECT_TRUE(squeezed.y >= -0.5F && max_component(abs(squeezed)) > 0.5F);
}

TEST(Births, InsideASunkenSphereComeOutAboveTheFloor) {
    for (const double height : {-0.4, 0.5, 0.9}) {
        const Frame frame = last_frame(clock(0) + fmt::format(R"(planes: {{p: {{}}}}
colliders: {{c: {{shape: sphere, position: [0, {}, 0]}}}}
emitters: {{a: {{shape: {{type: box, size: [3, 2, 3]}}, fill: {{spacing: 0.2}}}}, axis: {{burst: 1, position: [0, 0.2, 0]}}}})",
                                                              height));
        ASSERT_GT(frame.count, 1500U) << height;
        for (const Vec3f& p : frame.position)
            ASSERT_TRUE(p.y >= 0 && length(p.as<double>() - Vec3{0, height, 0}) >= 1) << height;
    }
}

TEST(Births, TakeTheShortWayToAFlatEllipsoid) {
    const std::string lens = "colliders: {c: {shape: sphere, scale: [5, 0.1, 5]";
    EXPECT_TRUE(is_near(on(lens + "}}", clock(0) + one("position: [1, 0, 0]")).position[0], {1, 0.098, 0}, 0.01));
    EXPECT_TRUE(
        is_near(on(lens + ", inside: true}}", clock(0) + one("position: [1, 1, 0]")).position[0], {1, 0.098, 0}, 0.01));
}

TEST(Births, OnAPlaneAreNotRoundedBehindIt) {
    EXPECT_GE(on("planes: {p: {point: [0, 0.7, 0]}}", clock(1) + gravity + one("position: [0, 0.7, 0]")).position[0].y,
              0.7);
}

TEST(ColliderVector, StopOnlyTheirEmitters) {
    const Frame frame =
        last_frame(clock(24) + gravity + "planes: {p: {emitters: [a]}}\nemitters: {a: {burst: 1}, b: {burst: 1}}");
    EXPECT_EQ(frame.position[0].y, 0);
    EXPECT_FLOAT_EQ(frame.position[1].y, -5);
}

TEST(Rebounds, GiveTheContactSolversBits) {
    for (const char* obstacles :
         {"planes: {floor: {friction: 0.3}}", "planes: {floor: {friction: 0.2, friction_model: scale, restitution: 1}}",
          "planes: {a: {normal: [1, 2, 0]}, b: {normal: [-1, 1, 0]}}\ncolliders: {c: {shape: {type: sphere, radius: "
          "0.4}}}"}) {
        // An event is noted only by the solver.
        const auto frame_with = [&](std::string_view event) {
            return last_frame(clock(48, 2) + fmt::format(R"(
emitters: {{a: {{position: [0, 1, 0], burst: 900, rate: 90, direction: random, speed: 4, restitution: 0.9{}}}, b: {{}}}}
forces: {{gravity: {{}}, drag: {{rate: {{keys: {{0: 0, 1.5: 1, 2: 30}}}}}}}}
{})",
                                                         event, obstacles));
        };
        const Frame quick = frame_with("");
        const Frame solved = frame_with(", on_collision: {emit: b, count: 0}");
        EXPECT_EQ(quick.count, 1080U);
        for (const Vec3f& position : quick.position) ASSERT_GE(position.y, -1e-6) << obstacles;
        EXPECT_TRUE(quick.position == solved.position && quick.velocity == solved.velocity) << obstacles;
    }
}

TEST(Sliding, IsExactOverTheFacesOfAMeshAndEndsAtItsRim) {
    std::string ramp;
    for (int i = 0; i <= 40; ++i) ramp += fmt::format("v {0} {1} -1\nv {0} {1} 1\n", i / 16.0, -0.75 * i / 16);
    for (int i = 0; i < 40; ++i) ramp += fmt::format("f {} {} {} {}\n", 2 * i + 1, 2 * i + 2, 2 * i + 4, 2 * i + 3);
    const std::vector<Frame> frames =
        simulate(clock(48, 8) + gravity + one("position: [0.1, -0.075, 0.3]") +
                     "colliders: {ramp: {shape: {type: mesh, file: ramp.obj}, friction: 0.5, restitution: 0}}",
                 {{"ramp.obj", ramp}});
    // It gains 2 m/s each second along the 3 m that are left, and then falls.
    const Vec3 down{0.8, -0.6, 0};
    const Vec3 start{0.1, -0.075, 0.3};
    EXPECT_TRUE(is_near(frames[36].position[0], start + down * 2.25, 1e-4));
    const double flight = 2 - std::numbers::sqrt3;
    EXPECT_TRUE(is_near(frames[48].position[0],
                        start + down * (3 + 2 * std::numbers::sqrt3 * flight) - unit_y * (5 * square(flight)), 1e-4));
}

}  // namespace
}  // namespace mote::test
