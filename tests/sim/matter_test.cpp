#include <algorithm>
#include <random>

#include "core/runtime/parallel.hpp"
#include "io/images/bitmap_file.hpp"
#include "sim/mpm/materials/principal_strain.hpp"
#include "tests/support/continuum.hpp"

namespace mote::test {
namespace {

TEST(Matter, ItsDecompositionGivesBackAnyStrain) {
    std::mt19937 random(3);
    for (int trial = 0; trial < 200; ++trial) {
        const float size = std::pow(10.0F, static_cast<float>(trial % 8 - 7));
        const auto draw = [&] {
            return static_cast<float>(static_cast<int>(random() % (trial < 100 ? 2001 : 3)) - 1) * size;
        };
        SymmetricMat3Rows strain;
        for (std::size_t i = 0; i < packet_size; ++i)
            strain.set(i, {Vec3f{draw(), -draw(), draw()}, Vec3f{draw(), draw(), -draw()}});
        PrincipalStrain principal;
        decompose(strain, packet_size, principal);
        for (std::size_t i = 0; i < packet_size; ++i) {
            const SymmetricMat3 back = principal.along_axes(i, principal.strain[i]);
            const double tolerance = 2e-3 * (length(strain.diagonal[i]) + length(strain.off_diagonal[i]));
            ASSERT_TRUE(is_near(back.diagonal, strain.diagonal[i].as<double>(), tolerance));
            ASSERT_TRUE(is_near(back.off_diagonal, strain.off_diagonal[i].as<double>(), tolerance));
            ASSERT_NEAR(dot(cross(principal.axes[0][i], principal.axes[1][i]), principal.axes[2][i]), 1, 1e-5);
        }
    }
}

// A free bar of 1 m with a sound speed of 10 m/s has a period of 0.2 s.
TEST(Matter, AnElasticBarRingsAtItsFrequency) {
    std::string points = "x,y,z,vx,vy,vz\n";
    for_each_cell({0, 0, 0}, {79, 3, 3}, [&](const Vec3i& cell) {
        const Vec3 place = (cell.as<double>() + Vec3::all(0.5)) / 80;
        points += fmt::format("{},{},{},{},0,0\n", place.x, place.y, place.z, 0.1 * std::cos(pi * place.x));
    });
    const auto frames =
        simulate(clock(4, 1, 20) +
                     "mpm: {cell_size: 0.025}\nemitters: {a: {shape: {type: points, file: p.csv}, radius: 0.00625, "
                     "matter: {type: elastic, youngs_modulus: 1e5, poisson_ratio: 0}}}",
                 {{"p.csv", points}});
    for (std::size_t frame = 0; frame < 5; ++frame) {
        const double mode = 2 * mean(1280, [&](std::size_t i) {
                                return frames[frame].velocity[i].x * std::cos(pi * frames[0].position[i].x);
                            });
        EXPECT_NEAR(mode, 0.1 * std::cos(pi / 2 * static_cast<double>(frame)), 0.005);
    }
}

TEST(Matter, KeepsMomentumAcrossMaterialsAndTheSameBytesOnAnyThreadCount) {
    const std::string scene =
        clock(8) + "emitters:\n  a: " + lump(".2, .2, .2", "-.3, 0, 0", 0.025, "matter: elastic, velocity: [2, 0, 0]") +
        "\n  b: " + lump(".2, .2, .2", "0, .05, 0", 0.025, "matter: sand") +
        "\n  c: " + lump(".2, .2, .2", ".25, 0, 0", 0.025, "matter: water") +
        "\n  d: " + lump(".2, .2, .2", ".1, .25, 0", 0.025, "matter: {type: snow, lump_size: 0.1}");
    std::array<Frame, 2> frames;
    for (const int threads : {1, 5}) with_threads(threads, [&] { frames.at(threads / 5) = last_frame(scene); });
    EXPECT_EQ(frames[0].position, frames[1].position);
    EXPECT_TRUE(is_near(average(frames[0].velocity), {0.5, 0, 0}, 1e-4));
    EXPECT_LT(frames[0].velocity[100].x, 1.5);
    EXPECT_FLOAT_EQ(frames[0].mass[0], 1000 * 0.025F * 0.025F * 0.025F);
}

// Martin and Moyce 1952, a column twice as high as wide: the front x / a at the time t √(2g / a).
TEST(Matter, ADamBreaksAsMartinAndMoyceMeasured) {
    const auto frames =
        simulate(clock(48, 1, 100) + gravity + channel(0.05) + "emitters: {a: " +
                 lump(".4, .8, .05", ".2, .4, .025", 0.0125, "matter: {type: water, bulk_modulus: 1e6}") + "}");
    for (const auto& [time, front] : {std::pair(1.19, 1.44), {1.83, 2.11}, {2.51, 3.00}, {3.33, 4.11}})
        EXPECT_NEAR(quantile(frames.at(std::lround(100 * time / std::sqrt(50))), 0, 0.995) / 0.4 / front, 1.08, 0.12);
    for (int axis = 0; axis < 3; ++axis) EXPECT_GE(quantile(frames.back(), axis, 0), 0);
}

TEST(Matter, WaterStaysLevelInAnyTankWhereverItsWallsLie) {
    for (const char* tank : {"shape: box, inside: true", "shape: {type: mesh, file: cube.obj}"}) {
        for (const double shift : {0.0, 0.015}) {
            const Frame frame = last_frame(
                clock(24) + gravity +
                    fmt::format("colliders: {{tank: {{{1}, scale: [0.1, 1, 0.05], position: [{0}, {2}, {0}]}}}}\n",
                                shift, tank, 0.5 + shift) +
                    "emitters: {a: " +
                    lump(".1, .2, .05", fmt::format("{0}, {1}, {0}", shift, 0.1 + shift), 0.0125, "matter: water") +
                    "}",
                {{"cube.obj", cube_obj}});
            EXPECT_NEAR(average(frame.position).y - shift, 0.1, 0.004) << tank << " at " << shift;
        }
    }
}

TEST(Matter, SandRestsInTheCornersOfASmoothMesh) {
    const Frame frame = last_frame(
        clock(48) + gravity +
            "colliders: {c: {shape: {type: mesh, file: cube.obj}, scale: [.2, .6, .2], position: [0, .2, 0]}}\n"
            "emitters: {a: " +
            lump(".2, .2, .2", "0, 0, 0", 0.025, "matter: sand") + "}",
        {{"cube.obj", cube_obj}});
    EXPECT_NEAR(average(frame.position).y, 0, 0.003);
}

TEST(Matter, SticksWhereItLands) {
    const std::string ceiling =
        clock(24) + gravity + "planes: {c: {point: [0, .61, 0], normal: [0, -1, 0], response: stick}}\n";
    const Frame jelly = last_frame(ceiling + "emitters: {a: " +
                                   lump(".2, .2, .2", "0, .3, 0", 0.025, "matter: elastic, velocity: [0, 3, 0]") + "}");
    EXPECT_NEAR(average(jelly.position).y, 0.51, 0.03);
    const Frame drop =
        last_frame(ceiling + "emitters: {a: {burst: 1, radius: 0.0125, velocity: [0, 5, 0], matter: water}}");
    EXPECT_NEAR(drop.position[0].y, 0.61, 0.025);
}

// x = ln(1 + q v t) / q
TEST(Matter, AndSpringsFollowQuadraticDrag) {
    for (const char* kind : {"matter: water", "springs: {stiffness: 1}"}) {
        const Frame frame =
            last_frame(clock(12) + "integrator: rk4\nforces: {drag: {quadratic: 10}}\nemitters: {a: " +
                       lump(".05, .05, .05", "0, 0, 0", 0.025, fmt::format("velocity: [50, 0, 0], {}", kind)) + "}");
        EXPECT_NEAR(average(frame.position).x, std::log(251.0) / 10, 0.012) << kind;
    }
}

TEST(Matter, WaterKeepsItsVolumeThroughASplash) {
    const Frame frame = last_frame(
        clock(96) + gravity +
        "colliders: {tank: {shape: {type: box, size: [0.8, 4, 0.05]}, position: [0.4, 2, 0.025], inside: true}}\n"
        "emitters: {a: " +
        lump(".3, .6, .05", ".15, .3, .025", 0.0125, "matter: {type: water, viscosity: 1, bulk_modulus: 2e5}") + "}");
    EXPECT_NEAR(2 * average(frame.position).y, 0.225, 0.012);
}

/// The sides of an even box with the same variances as a cube of jelly, 0.2 m wide, 2 s after it hits a floor at 15
/// m/s.
Vec3 sides_after_blow(double poisson_ratio) {
    const Frame frame = last_frame(
        clock(48) + gravity + "planes: {floor: {}}\nemitters: {a: " +
        lump(".2, .2, .2", "0, .2, 0", 0.02,
             fmt::format("velocity: [0, -15, 0], matter: {{type: elastic, poisson_ratio: {}}}", poisson_ratio)) +
        "}");
    const Vec3 centre = average(frame.position);
    Vec3 sum{};
    for (const Vec3f& position : frame.position)
        sum += (position.as<double>() - centre) * (position.as<double>() - centre);
    const Vec3 squares = sum * (12.0 / static_cast<double>(frame.count));
    return {std::sqrt(squares.x), std::sqrt(squares.y), std::sqrt(squares.z)};
}

TEST(Matter, JellyRegainsItsShapeAfterABlowFasterThanItsSound) {
    EXPECT_LT(max_component(abs(sides_after_blow(0.35) - Vec3::all(0.2))), 0.025);
}

TEST(Matter, ANegativePoissonRatioDoesNotBlowUp) { EXPECT_LT(max_component(sides_after_blow(-0.9)), 0.25); }

// Between a floor that holds it and a free top, a film on a slope flows at g sin θ h² / 3ν on average.
TEST(Matter, AViscousFilmFlowsAsNusseltFound) {
    const Frame frame = last_frame(
        clock(6) +
        "forces: {gravity: {acceleration: [1, -10, 0]}}\nplanes: {floor: {response: stick}, a: {normal: [0, 0, 1]}, b: "
        "{point: [0, 0, 0.02], normal: [0, 0, -1]}}\n"
        "emitters: {a: " +
        lump("2, .08, .02", "0, .04, .01", 0.005, "matter: {type: water, viscosity: 50, bulk_modulus: 1e5}") + "}");
    double sum = 0;
    double count = 0;
    for (std::size_t i = 0; i < frame.count; ++i) {
        sum += std::abs(frame.position[i].x) < 0.1 ? frame.velocity[i].x : 0;
        count += std::abs(frame.position[i].x) < 0.1 ? 1 : 0;
    }
    EXPECT_NEAR(sum / count / (0.08 * 0.08 / (3 * 0.05)), 1, 0.15);
}

TEST(Matter, SandRunsOutByItsFrictionAngleAndStops) {
    const auto run_out = [](int angle) {
        const Frame frame =
            last_frame(clock(24) + gravity + channel(0.025, 1) + "emitters: {a: " +
                       lump(".2, .2, .025", ".1, .1, .0125", 0.00625,
                            fmt::format("matter: {{type: sand, density: 1500, friction_angle: {}}}", angle)) +
                       "}");
        EXPECT_LT(length(average(frame.velocity)), 0.02);
        return quantile(frame, 0, 0.99) / 0.2 - 1;
    };
    const double rough = run_out(35);
    EXPECT_NEAR(rough, 0.5 / std::tan(35 * pi / 180), 0.2);  // A wedge of the same area, at that slope.
    EXPECT_GT(run_out(20), 1.5 * rough);
}

TEST(Matter, JellyBouncesAndSnowDoesNot) {
    const auto rebound = [](const char* type) {
        return average(last_frame(
                           clock(6) + "planes: {floor: {}}\nemitters: {a: " +
                           lump(".2, .2, .2", "0, .15, 0", 0.02,
                                fmt::format(
                                    "velocity: [0, -4, 0], matter: {{type: {}, density: 400, youngs_modulus: 1.4e5}}",
                                    type)) +
                           "}")
                           .velocity)
            .y;
    };
    EXPECT_GT(rebound("elastic"), 2);
    const double snow = rebound("snow");
    EXPECT_LT(snow, 1);
    EXPECT_GT(snow, -0.5);  // It came down at 4 m/s, and the floor has stopped it.
}

TEST(Matter, SlidesOnEveryKindOfObstacleByCoulombsLaw) {
    const FileMap files{{"cube.obj", cube_obj}};
    for (const char* obstacle :
         {"planes: {a: {point: [0, 0.01, 0], ", "colliders: {a: {shape: box, scale: 9, position: [0, -4.49, 0], ",
          "colliders: {a: {shape: {type: circle, radius: 9}, position: [0, 0.01, 0], ",
          "colliders: {a: {shape: {type: mesh, file: cube.obj}, scale: [9, 1, 9], position: [0, -0.49, 0], ",
          "colliders: {a: {shape: {type: mesh, file: cube.obj}, scale: 9, position: [0, 4.51, 0], "}) {
        const Frame frame = last_frame(clock(12) + gravity + obstacle + "friction: 0.3}}\nemitters: {a: " +
                                           lump(".3, .1, .3", "0, .06, 0", 0.025,
                                                "velocity: [2, 0, 0], matter: {type: elastic, youngs_modulus: 5e5}") +
                                           "}",
                                       files);
        EXPECT_NEAR(average(frame.velocity).x, 0.5, 0.12) << obstacle;
        EXPECT_NEAR(average(frame.position).y, 0.06, 0.012) << obstacle;
        EXPECT_GE(quantile(frame, 1, 0), 0.01F) << obstacle;
    }
}

TEST(Matter, IsCarriedWithoutLeaksByAMeshThatMoves) {
    const Frame frame =
        last_frame(clock(18) + gravity + R"(colliders: {cup: {shape: {type: mesh, file: cube.obj}, scale: 0.3,
        position: {keys: {0: [0, 0, 0], 0.5: [0.6, 0.3, 0]}, ease: smooth}, rotation: {keys: {0: [0, 0, 0], 0.5: [0, 0, 90]}, ease: smooth}}}
emitters: {a: )" + lump(".28, .14, .28", "0, -.075, 0", 0.02, "matter: {type: water, viscosity: 3}") +
                       "}",
                   {{"cube.obj", cube_obj}});
    for (const Vec3f& position : frame.position)
        ASSERT_LE(max_component(abs(position.as<double>() - Vec3{0.6, 0.3, 0})), 0.15);
    EXPECT_NEAR(average(frame.position).y, 0.3 - 0.085, 0.025);
}

TEST(Matter, MeetsOnlyItsOwnObstacles) {
    const Frame frame = last_frame(clock(12) + gravity + "planes: {floor: {emitters: [a]}}\nemitters: {a: " +
                                   lump(".1, .1, .1", "0, .05, 0", 0.025, "matter: elastic") +
                                   ", b: " + lump(".1, .1, .1", "1000, .05, 0", 0.025, "matter: elastic") + "}");
    EXPECT_GT(frame.position.front().y, 0);
    EXPECT_NEAR(frame.position.back().y, 0.0875 - 1.25, 0.01);
    EXPECT_NEAR(frame.velocity.back().y, -5, 1e-3);
}

TEST(Matter, IsPouredAtItsOwnTimesAndDies) {
    const Frame frame = last_frame(clock(24, 2) + gravity + R"(emitters:
  a: {rate: 5, velocity: [3, 0, 0], lifetime: 0.75, matter: water, on_death: {emit: b}}
  b: {inherit_velocity: 1, matter: sand})");
    ASSERT_EQ(frame.count, 5U);
    for (std::size_t i = 0; i < 5; ++i) {
        const double age = frame.age[i] + (frame.emitter[i] == 1 ? 0.75 : 0);
        EXPECT_TRUE(is_near(frame.position[i], {3 * age, -5 * age * age, 0}, 0.01));
        EXPECT_TRUE(is_near(frame.velocity[i], {3, -10 * age, 0}, 0.01));
    }
}

TEST(Matter, FeelsForcesThatVaryAndThatCarry) {
    const std::string blob = "emitters: {a: " + lump(".05, .05, .05", "1, 0, 0", 0.025, "matter: elastic") + "}\n";
    const Frame swung = last_frame(clock(48, 4) + blob + "forces: {formula: {acceleration: [-9 * x, 0, 0]}}");
    EXPECT_NEAR(average(swung.position).x, std::cos(6.0), 0.005);
    const Frame blown = last_frame(clock(24) + blob + "forces: {wind: {velocity: [0, 2, 0], rate: 3}}");
    EXPECT_NEAR(average(blown.velocity).y, 2 * (1 - std::exp(-3.0)), 0.005);
    const Frame orbiting = last_frame(clock(24, 4) + blob + "forces: {orbit: {speed: 1}}");
    EXPECT_TRUE(is_near(average(orbiting.position), {std::cos(1.0), 0, -std::sin(1.0)}, 0.005));
    EXPECT_EQ(last_frame(clock(24) + blob + "forces: {attractor: {strength: 9, kill_radius: 0.1}}").count, 0U);
}

TEST(Matter, StrikesIsKilledAndPaints) {
    const std::string drop =
        gravity + "emitters: {b: {lifetime: 9}, a: " +
        lump(".1, .1, .1", "0, .55, 0", 0.025,
             "color: [1, 0, 0], matter: {type: water, viscosity: 20}, on_collision: {emit: b, min_speed: 1}") +
        "}\n";
    const Frame killed = last_frame(clock(12) + drop + "planes: {floor: {response: kill, emitters: [a]}}");
    ASSERT_EQ(killed.count, 64U);
    EXPECT_EQ(killed.emitter.front(), 0);
    EXPECT_NEAR(killed.age.front(), 0.5 - std::sqrt(0.5125 / 5), 2e-3);

    const Frame landed = last_frame(clock(24, 4) + drop + "planes: {floor: {friction: 1}}");
    EXPECT_GE(landed.count, 64U + 16);
    EXPECT_LE(landed.count, 64U + 64);

    const TempFolder folder;
    folder.write("q.obj",
                 "v -1 0 1\nv 1 0 1\nv 1 0 -1\nv -1 0 -1\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n");
    run_scene(folder, clock(12) + drop +
                          "colliders: {q: {shape: {type: mesh, file: q.obj}, friction: 1, emitters: [a]}}\n"
                          "outputs: {paint: {path: p.#.exr, collider: q, resolution: [32, 32], brush: {radius: 0.1}}}");
    const Bitmap paint = read_bitmap(folder.path() / "out/p.12.exr");
    EXPECT_TRUE(is_near(rgb_of(paint.at(16, 16)), {1, 0, 0}, 1e-3));
    EXPECT_EQ(paint.at(1, 1)[3], 0);
}

TEST(Matter, MistakesAreLocatedAndSayWhatToChange) {
    const auto errors = [](const std::string& rest, const std::string& cell = "0.02") {
        return scene_errors(fmt::format(
            "mpm: {{cell_size: {}}}\nemitters:\n  a: {{shape: box, fill: {{spacing: 0.01}},\n      {}}}", cell, rest));
    };
    EXPECT_EQ(errors("matter: water"), "");
    EXPECT_TRUE(contains(errors("matter: water", "0.005"),
                         "shot.yaml:3:25: 'fill' in emitter 'a' puts the particles 0.01 apart, too sparse for an "
                         "'mpm.cell_size' of 0.005; make that 0.02"));
    EXPECT_TRUE(
        contains(errors("matter: {type: elastic, poisson_ratio: 0.5}"), "shot.yaml:4:46: 'matter.poisson_ratio'"));
    EXPECT_TRUE(contains(errors("matter: {type: sand, youngs_modulus: 1e15}"), "lower its 'youngs_modulus'"));
    EXPECT_TRUE(contains(errors("matter: {type: water, viscosity: 1e9}"), "lower its 'viscosity'"));
    EXPECT_TRUE(contains(errors("matter: {type: water, friction_angle: 3}"), "unknown key 'friction_angle'"));
    EXPECT_TRUE(contains(errors("matter: snow, radius: 0"), "'radius' in emitter 'a' is too small"));
    EXPECT_TRUE(contains(errors("matter: snow, mass: 2"), "does not apply to matter"));
    EXPECT_TRUE(contains(errors("matter: snow, springs: {stiffness: 1}"), "cannot be combined"));
}

}  // namespace
}  // namespace mote::test
