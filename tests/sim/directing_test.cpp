// Release, tumbling, retiming, copies, paths from files and mesh regions, through whole scenes.

#include <set>

#include "core/math/quaternion.hpp"
#include "tests/support/support.hpp"

namespace mote::test {
namespace {

std::string retimed_clock(int last_frame, const std::string& speed) {
    return fmt::format("time: {{frames: [0, {}], substeps: 2, speed: {}}}\n", last_frame, speed);
}

Quaternion orientation_in(const Frame& frame, std::size_t row = 0) {
    const Column& orient = *frame.find_custom("orient", 4);
    return {orient.vector_at(row), orient.components[3].at(row)};
}

TEST(Release, AFrontFreesEachParticleAtItsOwnMoment) {
    const Frame frame = last_frame(
        clock(24) + gravity +
        "emitters: {a: {shape: box, position: [0.9, 0, 0], burst: 2000, velocity: [0, 0, 1], release: x < t}}");
    ASSERT_EQ(frame.count, 2000U);
    EXPECT_TRUE(std::ranges::is_sorted(frame.id));
    for (std::size_t i = 0; i < frame.count; ++i) {
        const double age = max(0.0, 1.0 - frame.position[i].x);
        ASSERT_NEAR(frame.age[i], age, 2e-6);
        ASSERT_TRUE(is_near(frame.velocity[i], {0, -10 * age, age > 0 ? 1.0 : 0.0}, 1e-4));
    }
}

TEST(Release, LifeAndBirthEventsBeginAtTheRelease) {
    const std::vector<Frame> frames = simulate(
        clock(24) + "emitters: {a: {burst: 1, lifetime: 0.25, release: t > 0.51, on_birth: {emit: b}}, b: {}}");
    EXPECT_EQ(frames[12].emitter, std::vector{0});
    EXPECT_EQ(frames[18].emitter, (std::vector{0, 1}));
    EXPECT_EQ(frames[19].emitter, std::vector{1});
    EXPECT_NEAR(frames[24].age[0], 0.49, 1e-5);
}

TEST(Release, AHeldInstanceTurnsWithItsEmitterUntilItLeaves) {
    const Frame frame = last_frame(clock(24) +
                                   "emitters: {a: {burst: 1, orientation: [0, 0, 0], rotation: {keys: {0: [0, 0, 0], "
                                   "1: [0, 120, 0]}}, release: t > 0.5}}");
    EXPECT_NEAR(frame.find_custom(orient_column, 4)->components[1].at(0), 0.5, 1e-4);
}

TEST(Release, AHeldParticleRidesItsEmitterAndLeavesTurnedWithIt) {
    const std::vector<Frame> frames = simulate(clock(24) + gravity + R"(emitters:
  a: {shape: {type: points, positions: [[1, 0, 0]]}, rotation: {keys: {0: [0, 0, 0], 1: [0, 180, 0]}}, velocity: [2, 0, 0], release: t >= 0.5})");
    EXPECT_TRUE(is_near(frames[6].position[0], Vec3{1, 0, -1} * std::sqrt(0.5), 1e-6));
    EXPECT_TRUE(is_near(frames[6].velocity[0], Vec3{-1, 0, -1} * (pi * std::sqrt(0.5)), 1e-4));
    EXPECT_TRUE(is_near(frames[24].position[0], {0, -1.25, -2}, 1e-4));
}

TEST(Release, AHeldParticleKeepsItsPlaceOnAMeshThatDeforms) {
    FileMap files;
    for (int frame = 0; frame <= 4; ++frame)
        files[fmt::format("m.{}.obj", frame)] =
            fmt::format("v -1 0 0\nv 0 0 0\nv 0 1 0\nv {} 0 0\nf 1 2 3\nf 2 4 3\n", 1 + frame);
    const std::vector<Frame> frames =
        simulate(clock(4) + "emitters: {a: {shape: {type: mesh, file: m.#.obj}, burst: 300, release: 0}}", files);
    for (std::size_t i = 0; i < 300; ++i) {
        const Vec3 first = frames[0].position[i].as<double>();
        ASSERT_TRUE(is_near(frames[3].position[i], {first.x > 0 ? 4 * first.x : first.x, first.y, 0}, 1e-5));
        ASSERT_NEAR(frames[3].velocity[i].x, 24 * max(first.x, 0.0), 1e-4);
    }
}

TEST(Release, HoldsClothAndMatterToo) {
    for (const char* kind :
         {"shape: {type: grid, size: [0.2, 0.2], count: [6, 6]}, springs: {stiffness: 1}",
          "shape: {type: box, size: [0.2, 0.2, 0.2]}, fill: {spacing: 0.025}, matter: {type: sand}"}) {
        const std::vector<Frame> frames =
            simulate(clock(12, 2) + gravity + fmt::format("emitters: {{a: {{{}, release: x < 0 && t > 0.25}}}}", kind));
        EXPECT_EQ(frames[6].position, frames[0].position) << kind;
        for (std::size_t i = 0; i < frames[0].count; ++i) {
            const bool is_free = frames[0].position[i].x < 0;
            ASSERT_NEAR(frames[12].position[i].y - frames[0].position[i].y, is_free ? -0.3 : 0, is_free ? 0.06 : 0)
                << kind;
            ASSERT_NEAR(frames[12].age[i], is_free ? 0.25 : 0, 0.021) << kind;
        }
    }
}

TEST(Release, RefusesAConditionOnAge) {
    EXPECT_TRUE(contains(scene_errors("emitters: {a: {burst: 1, release: age > 1}}"), "no 'age' until it is released"));
}

TEST(Tumbling, TurnsAtItsRateAndEndsOnlyWithFriction) {
    const auto frames_on = [](const char* floor) {
        return simulate(clock(96, 2) + gravity +
                        "emitters: {a: {burst: 1, position: [0, 6, 0], velocity: [1, 0, 0], orientation: [0, 0, 90], "
                        "tumble: 90}}\n" +
                        fmt::format("planes: {{floor: {{restitution: 0.3, {}}}}}", floor));
    };
    const std::vector<Frame> frames = frames_on("friction: 0.6");
    EXPECT_TRUE(is_near(orientation_in(frames[0]).rotate({1, 0, 0}), {0, 1, 0}, 1e-6));
    const Vec3 spin = frames[24].find_angular_velocity()->vector_at(0);
    EXPECT_NEAR(length(spin), pi / 2, 1e-6);
    EXPECT_TRUE(
        is_near(orientation_in(frames[24]).rotate({1, 0, 0}), Quaternion::of_turn(spin).rotate({0, 1, 0}), 1e-6));
    EXPECT_EQ(orientation_in(frames[90]).vector, orientation_in(frames[96]).vector);
    EXPECT_EQ(frames[96].find_angular_velocity()->vector_at(0), Vec3{});
    EXPECT_EQ(frames_on("friction: 0")[96].find_angular_velocity()->vector_at(0), spin);
}

const std::string busy_scene = R"(emitters:
  a: {shape: sphere, position: [0, 1.2, 0], rate: 900, velocity: [0, -4, 0], lifetime: 0.4, on_collision: {emit: b, count: 2}, trail: {emit: b, rate: 9}}
  b: {direction: random, speed: 1, lifetime: 0.2}
  c: {shape: box, position: [0, 2, 0], rate: 700}
forces: {curl_noise: {strength: 9}, flock: {radius: 0.2, alignment: 2, separation: 1}}
planes: {floor: {restitution: 0.5}}
)";

TEST(Retiming, KeepsTheSimulationAndItsIds) {
    const std::vector<Frame> normal = simulate(clock(6, 2) + busy_scene);
    const std::vector<Frame> slow = simulate(retimed_clock(30, "0.2") + busy_scene);
    EXPECT_EQ(slow[30].position, normal[6].position);
    EXPECT_EQ(slow[30].id, normal[6].id);
    EXPECT_TRUE(is_near(slow[30].velocity[0], normal[6].velocity[0].as<double>() / 5, 1e-6));
    EXPECT_EQ(last_frame(retimed_clock(2, "3") + busy_scene).position, normal[6].position);
    // A particle that is born between two frames already has the id that it will keep.
    const Frame& between = slow[29];
    EXPECT_GT(between.id.back(), slow[28].id.back());
    EXPECT_TRUE(std::ranges::is_sorted(between.id));
    for (std::size_t i = 0; i < between.count; ++i) {
        const auto later =
            static_cast<std::size_t>(std::ranges::find(normal[6].id, between.id[i]) - normal[6].id.begin());
        if (later == normal[6].count) continue;
        ASSERT_EQ(between.emitter[i], normal[6].emitter[later]);
        ASSERT_NEAR(normal[6].age[later] - between.age[i], 0.2 / 24, 1e-3);
    }
}

TEST(Retiming, ARampFollowsItsIntegralThroughABounce) {
    const std::vector<Frame> frames =
        simulate(retimed_clock(30, "{keys: {0: 1, 1: 0}}") + gravity +
                 "emitters: {a: {burst: 1, position: [0, 0.8, 0]}}\nplanes: {floor: {restitution: 1, friction: 0}}");
    for (int frame = 0; frame <= 30; ++frame) {
        const double shot = min(frame / 24.0, 1.0);
        const double time = shot - shot * shot / 2;
        EXPECT_NEAR(frames[frame].position[0].y, 0.8 - 5 * square(time < 0.4 ? time : time - 0.8), 1e-5) << frame;
    }
    EXPECT_EQ(frames[30].velocity[0], Vec3f{});
    EXPECT_NEAR(frames[30].find_custom("unretimed_velocity", 3)->vector_at(0).y, 3, 1e-5);
}

TEST(Multiply, KeepsTheOriginalsAndTheirChildren) {
    const Frame few = last_frame(clock(8, 2) + busy_scene);
    std::string scene = busy_scene;
    for (const char* name : {"a: {", "b: {"}) scene.insert(scene.find(name) + 4, "multiply: 4, ");
    const Frame many = last_frame(clock(8, 2) + scene);
    ASSERT_GT(many.count, few.count);
    EXPECT_EQ(few.position, many.position.first(few.count));
    EXPECT_EQ(few.id, many.id.first(few.count));
    EXPECT_EQ(many.emitter_names, few.emitter_names);
    for (const int emitter : {0, 1, 2}) {
        const auto count = static_cast<double>(std::ranges::count(few.emitter, emitter));
        EXPECT_NEAR(static_cast<double>(std::ranges::count(many.emitter, emitter)), (emitter < 2 ? 4 : 1) * count,
                    0.2 * count);
    }
    std::set<float> birth_times;
    for (std::size_t i = 0; i < many.count; ++i) {
        ASSERT_EQ(many.opacity[i], many.emitter[i] < 2 ? 0.25F : 1);
        ASSERT_TRUE(many.emitter[i] != 0 || birth_times.insert(many.age[i]).second);
    }
}

TEST(Path, IsTheSameFromAnObjInAnyOrder) {
    const auto along = [](const std::string& curve, const std::string& lines) {
        return last_frame(clock(12) + "emitters: {a: {shape: sphere, burst: 20}}\nforces: {path: {" + curve + "}}",
                          {{"c.obj", "v 0 0 0\nv 1 1 0\nv 2 0 1\nv 3 0 0\n" + lines}});
    };
    const std::string points = "points: [[0, 0, 0], [1, 1, 0], [2, 0, 1], [3, 0, 0]]";
    for (const char* lines : {"l 1 2 3 4", "l 2 3\nl 4 3\nl 1 2", ""})
        EXPECT_EQ(along("file: c.obj", lines).position, along(points, "").position) << lines;
    EXPECT_EQ(along("file: c.obj", "l 1 2 3 4 1").position, along(points + ", closed: true", "").position);
    EXPECT_TRUE(contains(error_of([&] { along("file: c.obj", "l 1 2\nl 3 4"); }), "several separate lines"));
    EXPECT_TRUE(contains(error_of([&] { along("file: c.obj", "l 1 2 3\nl 2 4"); }), "branches at vertex 2"));
}

TEST(Regions, AMeshOfACubeIsThatBox) {
    for (const char* attenuation : {"0", "0.6"}) {
        const auto within = [&](const char* shape) {
            return last_frame(
                clock(1) + fmt::format("emitters: {{a: {{shape: sphere, burst: 5000}}}}\nforces: {{gravity: {{region: "
                                       "{{shape: {}, rotation: [10, 20, 30], attenuation: {}}}}}}}",
                                       shape, attenuation),
                {{"cube.obj", cube_obj}});
        };
        const Frame box = within("box");
        const Frame mesh = within("{type: mesh, file: cube.obj}");
        for (std::size_t i = 0; i < box.count; ++i) ASSERT_NEAR(mesh.velocity[i].y, box.velocity[i].y, 1e-6);
    }
}

TEST(Weights, ThatStiffenAForceShortenItsSteps) {
    const auto end_of = [](const std::string& noise) {
        return last_frame(clock(6) + "emitters: {a: {position: [0.3, 0.2, 0.1], burst: 1}}\nforces: {curl_noise: {" +
                          noise + "}}")
            .position[0]
            .as<double>();
    };
    EXPECT_TRUE(is_near(end_of("strength: 0.1, weight: 5000"), end_of("strength: 500"), 0.02));
}

TEST(Goals, AnAttributeInAMovingEffectIsFollowedWithoutLag) {
    const TempFolder folder;
    const auto effect = folder.write(
        "effect.yaml",
        "emitters: {a: {burst: 1, attributes: {home: [0, 1, 0]}}}\nforces: {goal: {attribute: home, rate: 20}}");
    const Frame frame = last_frame(
        clock(24, 4) +
        fmt::format("effects: {{e: {{file: {}, scale: 2, position: {{keys: {{0: [0, 0, 0], 2: [6, 0, 0]}}}}}}}}",
                    effect.string()));
    EXPECT_TRUE(is_near(frame.position[0].as<double>(), {3, 2, 0}, 0.005));
}

TEST(Matter, KeepsItsMassAsAScriptShrinksIt) {
    const Frame frame = last_frame(clock(2) +
                                   "emitters: {a: {burst: 1, radius: 0.01, matter: {type: sand, density: 1000}, "
                                   "at_birth: radius *= 0.5, each_step: radius *= 0.5}}");
    EXPECT_NEAR(frame.mass[0], 0.001, 1e-9);
    EXPECT_LT(frame.radius[0], 0.003);
}

TEST(Liquid, RefusesARadiusThatAScriptHasMadeTooSmall) {
    EXPECT_TRUE(contains(
        error_of([] {
            last_frame(clock(1) + "emitters: {a: {burst: 1, radius: 0.01, liquid: {}, at_birth: radius *= 1e-6}}");
        }),
        "too small for its 'surface_tension'"));
}

TEST(Weights, SpareAParticleFromASink) {
    const Frame frame = last_frame(clock(2) +
                                   "emitters: {a: {shape: sphere, burst: 100}}\nforces: {attractor: {strength: 0, "
                                   "kill_radius: 2, weight: x > 0}}");
    EXPECT_GT(frame.count, 30U);
    EXPECT_LT(std::ranges::max(frame.position, {}, &Vec3f::x).x, 0);
}

TEST(Release, TheForecastCountsNoChildrenOfHeldParticles) {
    const Frame frame = last_frame(clock(4) + R"(emitters:
  dust: {shape: box, burst: 20000, release: x > 1, trail: {emit: bits, rate: 1e6}}
  bits: {})");
    EXPECT_EQ(frame.count, 20000U);
}

}  // namespace
}  // namespace mote::test
