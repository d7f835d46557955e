// When particles are born and die, how they age, and the children that they have.

#include <algorithm>
#include <cmath>
#include <set>

#include "core/runtime/parallel.hpp"
#include "tests/support/support.hpp"

namespace mote::test {
namespace {

Frame after(const std::string& time, const std::string& emitters, const std::string& more = "") {
    return last_frame(time + more + "emitters: {" + emitters + "}");
}

std::vector<std::size_t> rows_of(const Frame& frame, int emitter) {
    std::vector<std::size_t> rows;
    for (std::size_t i = 0; i < frame.count; ++i) {
        if (frame.emitter[i] == emitter) rows.push_back(i);
    }
    return rows;
}

TEST(Timing, CountsAtTwoSecondsDoNotDependOnTheStep) {
    const std::map<std::string, std::size_t> counts{
        {"rate: 100, duration: 0.3, pause: 0.45", 90},
        {"rate: {keys: {0: 0, 2: 200}}, duration: 0.5, pause: 0.5", 75},
        {"burst: {count: 7, interval: 0.3}", 49},
        {"burst: {count: 7, interval: 0.3, times: 2}", 14},
        {"burst: {count: 7, interval: 0.25}, duration: 0.5, pause: 0.5, rate: 10", 45},
        {"burst: 3, duration: 0.1, pause: 0.7", 9},
        {"rate: 1e12, max_particles: 40, lifetime: 0.3", 40},
        {"burst: 9, lifetime: {min: 0.1, max: 0.4}, respawn: true", 9},
        {"burst: 90, rate: 50, max_particles: 100, lifetime: {min: 0.01, max: 0.1}, respawn: true", 100},
        {"burst: 9, lifetime: 0.3, respawn: true, kill_at: 1", 0},
        {"rate: 100, duration: 1, kill_at: 1.5", 0},
        {"rate: 100, kill_at: 1.5", 50}};
    for (const auto& [emitter, count] : counts) {
        for (const std::string& time : {clock(2, 1, 1), clock(48, 3)})
            EXPECT_EQ(after(time, "a: {" + emitter + "}").count, count) << emitter << time;
    }
}

TEST(Timing, ARateResumesAfterAPause) {
    const Frame frame = after(clock(48), "a: {rate: 5, duration: 0.4, pause: 0.6}");
    ASSERT_EQ(frame.count, 4U);
    EXPECT_TRUE(is_near(Vec3f{frame.age[1], frame.age[2], frame.age[3]}, {1.7, 0.9, 0.7}, 1e-6));
}

TEST(Timing, ACapLetsTheNextBirthInAfterADeath) {
    const Frame frame = after(clock(1, 1, 1), "a: {rate: 10, max_particles: 1, lifetime: 0.25}");
    ASSERT_EQ(frame.count, 1U);
    EXPECT_EQ(frame.id[0], 3);  // Born at 0.05, 0.35, 0.65 and 0.95 s.
    EXPECT_NEAR(frame.age[0], 0.05, 1e-6);
}

TEST(Timing, PrewarmIsFullGrownOnTheFirstFrame) {
    const Frame frame = after(clock(0), "a: {rate: 100, lifetime: 2, prewarm: true, velocity: [1, 0, 0]}");
    EXPECT_EQ(frame.count, 200U);
    EXPECT_NEAR(frame.position[0].x, 1.995, 1e-6);
}

TEST(Timing, EndlessRespawningIsAnError) {
    EXPECT_TRUE(contains(error_of([] { after(clock(0), "a: {burst: 1, lifetime: 0, respawn: true}"); }),
                         "emitter 'a' die and are born again"));
}

TEST(Birth, InheritsTheVelocityOfItsPointOnTheEmitter) {
    const Frame frame = after(clock(0), R"(a: {shape: {type: points, positions: [[2, 0, 0]]}, inherit_velocity: 0.5,
        position: {keys: {0: [0, 0, 0], 1: [6, 0, 0]}}, rotation: {keys: {0: [0, 0, 0], 1: [0, 0, 180]}}})");
    EXPECT_TRUE(is_near(frame.velocity[0], {3, pi, 0}, 1e-4));
}

TEST(Birth, LocalParticlesRideAlong) {
    for (const int fps : {1, 24}) {
        const Frame frame = after(clock(fps, 1, fps), R"(a: {burst: 1, space: local, velocity: [2, 0, 0],
            position: {keys: {0: [0, 0, 0], 1: [6, 0, 0]}}, rotation: {keys: {0: [0, 0, 0], 1: [0, 0, 90]}}})");
        EXPECT_TRUE(is_near(frame.position[0], {6, 2, 0}, 1e-6));
        EXPECT_TRUE(is_near(frame.velocity[0], {6 - pi, 2, 0}, 1e-4));
    }
}

TEST(Ageing, AttributesFollowTheirCurvesAndDampings) {
    const Frame frame = after(clock(24), R"(
        a: {burst: 1, lifetime: 4, radius: 2, color: 2, over_life: {radius: {0: 1, 1: 0}, opacity: {keys: {0: 0, 0.5: 1}, ease: ease_in}, color: {0: 1, 1: [1, 0, 0]}}},
        b: {burst: 1, radius: 1, growth: 2, growth_damping: 1, angle: 10, spin: 90, spin_damping: 2},
        c: {burst: 1, velocity: [3, 0, 0], by_speed: {radius: {0: 0, 6: 100}, opacity: {0: 5}}},
        d: {burst: 1, growth: -1})");
    EXPECT_TRUE(is_near(frame.color[0], {2, 1.5, 1.5}, 1e-6));
    EXPECT_TRUE(is_near(Vec3f{frame.radius[0], frame.opacity[0], frame.opacity[2]}, {1.5, 0.25, 1}, 1e-6));
    EXPECT_TRUE(
        is_near(Vec3f{frame.radius[1], frame.radius[2], frame.radius[3]}, {1 - 2 * std::expm1(-1), 0.5, 0}, 1e-6));
    EXPECT_NEAR(frame.angle[1], 10 - 45 * std::expm1(-2), 1e-5);
}

TEST(Ageing, AFinalVelocityIsReachedAlongItsEase) {
    const Frame frame =
        after(clock(24), R"(a: {burst: 1, lifetime: 2, velocity: [2, 0, 0], final_velocity: {value: [0, 4, 0]}},
        b: {burst: 1, lifetime: 2, velocity: [2, 0, 0], final_velocity: {value: [0, 4, 0], ease: ease_in}})");
    EXPECT_TRUE(is_near(frame.position[0], {1.5, 1, 0}, 1e-6));
    EXPECT_TRUE(is_near(frame.velocity[0], {1, 2, 0}, 1e-6));
    EXPECT_TRUE(is_near(frame.velocity[1], {1.5, 1, 0}, 1e-6));
}

TEST(Ageing, AFinalVelocityTurnsWithLocalSpace) {
    const Frame frame = after(clock(48), R"(a: {burst: 1, space: local, rotation: {keys: {0: [0, 0, 0], 1: [0, 90, 0]}},
        lifetime: 4, velocity: [1, 0, 0], final_velocity: {value: [0, 0, 0]}})");
    EXPECT_TRUE(is_near(frame.velocity[0], {0, 0, -0.5}, 1e-6));
}

TEST(Events, AChildInheritsTheMotionThatCarriesItsParent) {
    const Frame frame =
        after(clock(1, 16), "a: {burst: 1, position: [1, 0, 0], on_birth: {emit: b}}, b: {inherit_velocity: 1}",
              "forces: {orbit: {speed: 1, emitters: [a]}}\n");
    EXPECT_TRUE(is_near(frame.velocity[1], {0, 0, -1}, 1e-6));
}

TEST(Events, AKillRadiusFollowsTheRealPathAmongObstacles) {
    const auto count = [](const std::string& floor, const std::string& target) {
        return after(clock(2, 1, 1),
                     "a: {burst: 1, position: [0, 1, 0], velocity: [4, -4, 0], on_collision: {emit: b}}, b: {position: "
                     "[0, 0, 9]}",
                     "planes: {floor: {" + floor +
                         "}}\nforces: {attractor: {strength: 0, kill_radius: 0.1, position: " + target + "}}\n")
            .count;
    };
    EXPECT_EQ(count("restitution: 1", "[1.5, -0.3, 0]"), 2U);  // Under the floor.
    EXPECT_EQ(count("restitution: 1", "[2, 1, 0]"), 1U);       // After the bounce, which leaves a child.
    EXPECT_EQ(count("restitution: 1", "[0.5, 0.5, 0]"), 0U);   // Before it.
    EXPECT_EQ(count("response: stick", "{keys: {1.2: [-5, 0, 0], 2: [5, 0, 0]}}"), 1U);
}

TEST(Events, ChildrenStartAtTheExactTimeAndPlace) {
    for (const int fps : {1, 24}) {
        const Frame frame = after(clock(2 * fps, 1, fps), R"(
            shell: {burst: 1, velocity: [1, 9, 0], lifetime: 1.51, on_death: {emit: stars, count: 5}, on_birth: [{emit: marks, delay: 0.3}, {emit: marks, delay: 1.6}]},
            stars: {position: [0, 0, 7], inherit_velocity: 0.5}, marks: {})",
                                  "forces: {gravity: {acceleration: [0, -10, 0], emitters: [shell]}}\n");
        ASSERT_EQ(frame.count, 6U);
        EXPECT_TRUE(is_near(frame.position[0], {0.3, 2.7 - 0.45, 0}, 1e-6));
        EXPECT_NEAR(frame.age[5], 0.49, 1e-6);
        EXPECT_TRUE(is_near(frame.position[5],
                            Vec3{1.51, 9 * 1.51 - 5 * square(1.51), 7} + Vec3{1, 9 - 15.1, 0} * 0.245, 1e-5));
    }
}

TEST(Events, ATrailIsEvenThroughABounce) {
    for (const int fps : {1, 60}) {
        const Frame frame = after(clock(fps, 1, fps),
                                  "rocket: {burst: 1, position: [0, 1, 0], velocity: [48, -3, 0], trail: {emit: smoke, "
                                  "rate: 480}}, smoke: {}",
                                  "planes: {floor: {restitution: 1}}\n");
        ASSERT_EQ(frame.count, 481U);
        for (std::size_t k = 0; k < 480; ++k) {
            const double t = (static_cast<double>(k) + 0.5) / 480;
            ASSERT_TRUE(is_near(frame.position[k + 1], {48 * t, std::abs(1 - 3 * t), 0}, 1e-5));
        }
    }
}

TEST(Events, ASplashLeavesAlongTheNormalOfWhatKilledTheDrop) {
    const Frame frame = after(clock(24),
                              "drop: {burst: 1, position: [0, 3, 0], velocity: [0, -4, 0], on_collision: {emit: "
                              "splash}, on_death: {emit: splash}}, splash: {direction: normal, speed: 20}",
                              "planes: {ramp: {normal: [3, 4, 0], response: kill}}\n");
    ASSERT_EQ(frame.count, 2U);
    EXPECT_TRUE(is_near(frame.position[0], {3, 4, 0}, 1e-4));
    EXPECT_NEAR(frame.age[1], 0.25, 1e-6);
}

TEST(Events, LastingContactSpawnsNothing) {
    std::string bowl;  // A trough of 10° facets.
    for (int i = 0; i <= 12; ++i) {
        const double angle = (i - 6) * pi / 18;
        bowl += fmt::format("v {0} {1} -1\nv {0} {1} 1\n{2}", std::sin(angle), 1 - std::cos(angle),
                            i > 0 ? "f -4 -3 -1 -2\n" : "");
    }
    const std::string ball =
        "emitters: {ball: {burst: 1, position: [0.5, 1, 0], on_collision: [{emit: dust, count: 10, min_speed: 1}, "
        "{emit: grit}]}, dust: {}, grit: {}}";
    const auto on_floor = simulate(clock(96) + gravity + "planes: {floor: {}}\n" + ball);
    EXPECT_EQ(rows_of(on_floor[96], 1).size(), 30U);
    EXPECT_EQ(rows_of(on_floor[96], 2).size(), 9U);  // 4.47 m/s halves eight times, down to the last bounce.

    const Frame in_bowl = last_frame(
        clock(96) + gravity + "colliders: {c: {shape: {type: mesh, file: bowl.obj}, restitution: 0}}\n" + ball,
        {{"bowl.obj", bowl}});
    EXPECT_GT(std::abs(in_bowl.position[0].x) + std::abs(in_bowl.velocity[0].x), 0.05);
    EXPECT_EQ(rows_of(in_bowl, 2).size(), 1U);
}

const std::string cells =
    "cell: {burst: 300, lifetime: {min: 0.01, max: 0.2}, direction: random, speed: 1, on_death: {emit: cell, count: 2}";

TEST(Events, ACycleNeedsALastGeneration) {
    EXPECT_TRUE(contains(scene_errors("emitters: {a: {trail: {emit: b, rate: 1}}, b: {on_death: {emit: a}}}"),
                         "shot.yaml:1:65: the events 'a' -> 'b' -> 'a' would never end; set 'max_generations'"));
    const Frame frame = after(clock(24), cells + ", max_generations: 3}, last: {burst: 1, start: 1}");
    ASSERT_EQ(frame.count, 1U);
    EXPECT_EQ(frame.id[0], 300 * 15);
}

TEST(Events, ACascadeIsTheSameOnAnyThreadsAndAtAnyStep) {
    const std::string emitters = cells + ", max_generations: 6, rate: 500}";
    Frame single;
    Frame several;
    with_threads(1, [&] { single = after(clock(6, 2), emitters); });
    with_threads(5, [&] { several = after(clock(6, 2), emitters); });
    ASSERT_GT(single.count, 1000U);
    EXPECT_EQ(single.position, several.position);
    EXPECT_EQ(std::ranges::adjacent_find(single.id, std::greater_equal{}), single.id.end());
    EXPECT_TRUE(std::ranges::is_sorted(single.age, std::greater{}));

    const Frame coarse = after(clock(1, 1, 4), emitters);
    ASSERT_EQ(coarse.id, single.id);
    for (std::size_t i = 0; i < coarse.count; ++i)
        ASSERT_TRUE(is_near(coarse.position[i], single.position[i].as<double>(), 1e-6));
}

TEST(Responses, AParticleSticksWhereItHits) {
    const Frame frame = after(clock(24), "a: {burst: 1, position: [0, 0.3, 0], velocity: [-9, 0, 0]}",
                              "planes: {wall: {point: [-1, 0, 0], normal: [1, 0, 0], response: stick}}\nforces: "
                              "{gravity: {acceleration: {keys: {0.5: [0, 0, 0], 1: [9, 9, 0]}}}}\n");
    EXPECT_TRUE(is_near(frame.position[0], {-1, 0.3, 0}, 1e-5));
    EXPECT_EQ(frame.velocity[0], Vec3f{});
}

TEST(Responses, ASolidThatKillsTakesThoseBornInIt) {
    EXPECT_EQ(after(clock(0), "a: {shape: {type: points, positions: [[0, -1, 0], [0, 0, 0], [0, 1, 0]]}}",
                    "planes: {p: {response: kill}}\n")
                  .count,
              2U);
}

TEST(Responses, RoughnessScattersAsTheCosineAndKeepsTheSpeed) {
    const Frame frame =
        after(clock(12), "a: {burst: 8000, position: [0, 1, 0], velocity: [0, -5, 0], restitution: 0.8}",
              "planes: {p: {roughness: 1, restitution: 0.5}}\n");
    EXPECT_TRUE(std::ranges::all_of(frame.velocity,
                                    [](const Vec3f& v) { return v.y >= 0 && std::abs(length(v) - 2) < 1e-5F; }));
    EXPECT_NEAR(mean(frame.count, [&](std::size_t i) { return frame.velocity[i].y; }), 2 * 2.0 / 3, 0.02);
    EXPECT_NEAR(mean(frame.count, [&](std::size_t i) { return frame.velocity[i].x; }), 0, 0.04);
}

TEST(Lives, AListedPointRespawnsInItsOwnPlace) {
    const Frame frame = last_frame(clock(24) +
                                   "emitters: {a: {shape: {type: line, from: [0, 0, 0], to: [4, 0, 0], count: 5}, "
                                   "lifetime: {min: 0.1, max: 0.4}, respawn: true}}");
    std::set<float> places;
    for (const Vec3f& position : frame.position) places.insert(position.x);
    EXPECT_EQ(places, (std::set<float>{0, 1, 2, 3, 4}));
}

}  // namespace
}  // namespace mote::test
