#include <algorithm>
#include <cmath>

#include "tests/support/support.hpp"

namespace mote::test {
namespace {

Frame born(const std::string& emitter, const std::string& time = clock(0)) {
    return last_frame(time + "emitters: {a: {" + emitter + "}}");
}

double share(const Frame& frame, const std::function<bool(const Vec3&)>& holds) {
    return mean(frame.count, [&](std::size_t i) { return holds(frame.position[i].as<double>()) ? 1.0 : 0.0; });
}

TEST(Emitters, BirthsAndDeathsDoNotDependOnTheFrameRate) {
    for (const int fps : {24, 30, 120}) {
        const Frame frame = born("rate: 10, lifetime: 2", clock(3 * fps, 3, fps));
        ASSERT_EQ(frame.count, 20U);
        for (std::size_t i = 0; i < frame.count; ++i) {
            EXPECT_EQ(frame.id[i], 10 + i);
            EXPECT_NEAR(frame.age[i], 3 - (frame.id[i] + 0.5) / 10, 1e-6);
            EXPECT_EQ(frame.life[i], 2);
        }
    }
}

TEST(Emitters, AFrameHoldsWhatIsBornOnItAndNotWhatDiesOnIt) {
    const auto frames = simulate(clock(12, 7, 30) + "emitters: {a: {burst: 3, start: 0.1, lifetime: 0.2}}");
    for (const Frame& frame : frames)
        EXPECT_EQ(frame.count, frame.number >= 3 && frame.number < 9 ? 3U : 0U) << frame.number;
}

TEST(Emitters, CountsFollowTheRatesIntegralOverTheActiveTime) {
    EXPECT_EQ(born("rate: 1000, start: 0.01, duration: 0.01", clock(48)).count, 10U);
    EXPECT_EQ(born("rate: 100, start: 12f, duration: 6f", clock(48)).count, 25U);
    EXPECT_EQ(born("rate: 10, burst: 5", clock(48)).count, 25U);
    EXPECT_EQ(born("rate: 100, start: -0.51").count, 51U);
    EXPECT_EQ(born("rate: 100", "time: {fps: 50, frames: [7, 7], preroll: 25f}\n").count, 50U);

    const Frame ramp = born("rate: {keys: {0: 0, 2: 100}}", clock(48));
    ASSERT_EQ(ramp.count, 100U);
    for (std::size_t k = 0; k < ramp.count; ++k)
        EXPECT_NEAR(2 - ramp.age[k], std::sqrt((static_cast<double>(k) + 0.5) / 25), 1e-6);
}

TEST(Emitters, AMovingEmitterLeavesAnEvenTrail) {
    const Frame frame = born(
        "position: {keys: {0: [0, 0, 0], 1: [24, 0, 0]}}, rate: 2400, velocity: [0, 2, 0], radius: {keys: {0: 1, 1: "
        "3}}",
        clock(24));
    ASSERT_EQ(frame.count, 2400U);
    for (std::size_t k = 0; k < frame.count; ++k) {
        const double birth = (static_cast<double>(k) + 0.5) / 2400;
        ASSERT_TRUE(is_near(frame.position[k], {24 * birth, 2 * (1 - birth), 0}, 1e-5));
        ASSERT_NEAR(frame.radius[k], 1 + 2 * birth, 1e-6);
    }
}

TEST(Emitters, TransformsScaleThenTurnAboutXThenYThenZ) {
    const Frame frame = born(
        "shape: {type: points, positions: [[1, 0, 0], [0, 1, 0]]}, scale: [2, 3, 4], rotation: [90, 90, 0], position: "
        "[0, 5, 0], velocity: [0, 0, 1]");
    ASSERT_EQ(frame.count, 2U);
    EXPECT_TRUE(is_near(frame.position[0], {0, 5, -2}, 0));
    EXPECT_TRUE(is_near(frame.position[1], {3, 5, 0}, 0));
    EXPECT_TRUE(is_near(frame.velocity[0], {0, -1, 0}, 0));
}

TEST(Emitters, ShapesAreSampledEvenly) {
    EXPECT_NEAR(share(born("shape: sphere, burst: 50000"), [](const Vec3& p) { return length(p) < 0.5; }), 0.125,
                0.005);
    EXPECT_NEAR(share(born("shape: sphere, emit_from: surface, burst: 50000"), [](const Vec3& p) { return p.z > 0.9; }),
                0.05, 0.004);
    EXPECT_NEAR(share(born("shape: {type: box, size: [2, 4, 6]}, burst: 50000"),
                      [](const Vec3& p) { return p.x > 0.5 && p.z < -1; }),
                1.0 / 12, 0.005);
    for (const char* box : {"shape: {type: box, size: [1, 2, 4]}", "shape: box, scale: [1, 2, 4]"}) {
        const Frame frame = born(fmt::format("{}, emit_from: surface, burst: 50000", box));
        EXPECT_NEAR(share(frame, [](const Vec3& p) { return p.x == 0.5; }), 8.0 / 28, 0.007) << box;
        EXPECT_NEAR(share(frame, [](const Vec3& p) { return p.z == -2; }), 2.0 / 28, 0.005) << box;
    }
}

TEST(Emitters, RodsAndFlatShapesAreSampledEvenly) {
    const auto around = [](const Vec3& p) { return std::hypot(p.x, p.z); };
    const auto of = [](const std::string& settings, const std::function<bool(const Vec3&)>& holds) {
        return share(born(settings + ", burst: 40000"), holds);
    };
    EXPECT_NEAR(of("shape: cylinder", [&](const Vec3& p) { return around(p) < 0.5 && p.y > 0.25 && p.y < 0.5; }),
                1.0 / 16, 0.005);
    EXPECT_NEAR(of("shape: {type: cylinder, height: 3}, emit_from: surface", [](const Vec3& p) { return p.y == 1.5; }),
                0.125, 0.006);
    EXPECT_NEAR(of("shape: {type: capsule, height: 2}", [](const Vec3& p) { return p.y > 1; }), 0.2, 0.007);
    EXPECT_NEAR(of("shape: {type: capsule, height: 2}, emit_from: surface",
                   [](const Vec3& p) {
                       return p.y > 1 && std::abs(length(p - Vec3{0, 1, 0}) - 1) < 1e-6;
                   }),
                0.25, 0.007);
    EXPECT_NEAR(of("shape: circle", [&](const Vec3& p) { return p.y == 0 && around(p) < 0.5; }), 0.25, 0.007);
    EXPECT_EQ(of("shape: circle, emit_from: surface", [&](const Vec3& p) { return std::abs(around(p) - 1) < 1e-6; }),
              1);
    EXPECT_NEAR(of("shape: {type: rectangle, size: [2, 4]}", [](const Vec3& p) { return p.x > 0.5 && p.z > 1; }),
                1.0 / 16, 0.005);
    EXPECT_NEAR(of("shape: {type: rectangle, size: [2, 1]}, scale: [2, 7, 1], emit_from: surface",
                   [](const Vec3& p) { return p.x == 2; }),
                0.1, 0.005);

    const Frame cone = born("shape: {type: cone, angle: 60}, rotation: [0, 0, -90], burst: 30000, speed: 2");
    EXPECT_NEAR(mean(cone.count, [&](std::size_t i) { return cone.velocity[i].x; }), 1.5, 0.01);
    EXPECT_EQ(cone.position[0], Vec3f{});
}

TEST(Emitters, LinesAndGridsEmitEachPointInOrder) {
    const Frame line = born("shape: {type: line, from: [0, 0, 0], to: [0, -10, 0], count: 11}");
    ASSERT_EQ(line.count, 11U);
    EXPECT_TRUE(is_near(line.position[3], {0, -3, 0}, 1e-6));
    const Frame grid = born("shape: {type: grid, size: [2, 6], count: [3, 2]}");
    ASSERT_EQ(grid.count, 6U);
    EXPECT_TRUE(is_near(grid.position[1], {0, 0, -3}, 0));
    EXPECT_TRUE(is_near(grid.position[5], {1, 0, 3}, 0));
}

TEST(Emitters, AMeshEmitsByAreaAlongItsNormalsOrByVolume) {
    // The corner of a cube, wound inside out.
    const FileMap files{{"corner.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 4 2\nf 1 3 4\nf 2 4 3\n"},
                        {"open.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"}};
    const auto scene = [](const std::string& file, const std::string& settings) {
        return clock(0) + "emitters: {a: {shape: {type: mesh, file: " + file + "}, " + settings + "}}";
    };
    const Frame skin = last_frame(scene("corner.obj", "burst: 40000, direction: normal, speed: 1"), files);
    EXPECT_NEAR(mean(skin.count,
                     [&](std::size_t i) { return skin.velocity[i].x == -1 && skin.position[i].x == 0 ? 1.0 : 0.0; }),
                1 / (3 + std::sqrt(3)), 0.007);
    EXPECT_NEAR(share(last_frame(scene("corner.obj", "burst: 20000, emit_from: volume"), files),
                      [](const Vec3& p) { return p.y > 0.5; }),
                0.125, 0.008);
    EXPECT_EQ(last_frame(scene("corner.obj", "fill: {spacing: 0.1}"), files).count, 165U);
    EXPECT_TRUE(
        contains(scene_errors(scene("open.obj", "fill: {spacing: 0.1}"), files), "open.obj: is not closed (3 edges"));
}

TEST(Emitters, ACacheKeepsWhatTheEmitterDoesNotSet) {
    const FileMap files{
        {"in.ply",
         "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\nproperty float "
         "z\nproperty float vx\nproperty float vy\n"
         "property float vz\nproperty double radius\nproperty uchar red\nproperty uchar green\nproperty "
         "uchar blue\nend_header\n"
         "1 0 0 0 3 0 0.5 0 0 0\n2 0 0 0 4 0 0.25 255 128 0\n"}};
    const Frame frame = last_frame(clock(24) +
                                       "emitters: {a: &a {shape: {type: points, file: in.ply}}, b: {<<: *a, velocity: "
                                       "[0, 0, 0], radius: 2, color: 3}}",
                                   files);
    EXPECT_TRUE(is_near(frame.position[1], {2, 4, 0}, 1e-6));
    EXPECT_TRUE(is_near(frame.color[1], {1, 0.2158605, 0}, 1e-6));
    EXPECT_EQ(frame.radius[1], 0.25F);
    EXPECT_TRUE(is_near(Vec3f{frame.position[3].y, frame.radius[3], frame.color[3].z}, {0, 2, 3}, 0));
}

TEST(Emitters, FillPutsALatticeInsideTheScaledShape) {
    const Frame box = born("shape: box, scale: [0.4, 0.2, 0.2], fill: {spacing: 0.1}");
    ASSERT_EQ(box.count, 16U);
    EXPECT_TRUE(is_near(box.position[0], {-0.15, -0.05, -0.05}, 1e-7));
    EXPECT_TRUE(is_near(box.position[15], {0.15, 0.05, 0.05}, 1e-7));
    EXPECT_EQ(box.radius[0], 0.05F);
    EXPECT_NEAR(static_cast<double>(born("shape: sphere, fill: {spacing: 0.05}").count) * std::pow(0.05, 3), 4 * pi / 3,
                0.02);

    const Frame even = born("shape: box, fill: {spacing: 0.1}");
    const Frame jittered = born("shape: box, fill: {spacing: 0.1, jitter: 0.25}");
    float farthest = 0;
    for (std::size_t i = 0; i < even.count; ++i)
        farthest = std::max(farthest, max_component(abs(jittered.position[i] - even.position[i])));
    EXPECT_NEAR(farthest, 0.0249, 1.1e-4);
}

TEST(Emitters, DirectionsAndSpread) {
    const Frame cone = born("burst: 30000, speed: 2, direction: [5, 0, 0], spread: 60");
    EXPECT_NEAR(mean(cone.count, [&](std::size_t i) { return cone.velocity[i].x; }), 1.5, 0.01);
    EXPECT_TRUE(std::ranges::all_of(cone.velocity,
                                    [](const Vec3f& v) { return v.x > 0.9999F && std::abs(length(v) - 2) < 1e-5F; }));

    const Frame outward = born("shape: sphere, position: [4, 0, 0], burst: 1, speed: 3, direction: outward");
    EXPECT_TRUE(is_near(outward.velocity[0], 3 * normalized(outward.position[0].as<double>() - Vec3{4, 0, 0}), 1e-5));
    const Frame normal = born("shape: box, emit_from: surface, burst: 1, speed: 1, direction: normal");
    EXPECT_FLOAT_EQ(dot(normal.velocity[0], normal.position[0]), 0.5F);
    EXPECT_NEAR(length(born("burst: 1, speed: 1, direction: outward").velocity[0]), 1, 1e-6);
}

TEST(Emitters, RandomValuesAreUniformAndIndependent) {
    const Frame frame = born(
        "burst: 40000, radius: {min: 1, max: 2}, mass: {mean: 5, spread: 1}, velocity: {mean: [0, 0, 0], spread: 1}, "
        "color: {min: [1, 0, 0], max: [0, 0, 1]}");
    const auto average = [&](const std::function<double(std::size_t)>& value) { return mean(frame.count, value); };
    EXPECT_NEAR(average([&](std::size_t i) { return square(frame.radius[i] - 1.5); }), 1.0 / 12, 0.002);
    EXPECT_NEAR(average([&](std::size_t i) { return square(frame.mass[i] - 5); }), 1.0 / 3, 0.008);
    EXPECT_NEAR(average([&](std::size_t i) { return (frame.radius[i] - 1.5) * (frame.mass[i] - 5); }), 0, 0.003);
    EXPECT_NEAR(average([&](std::size_t i) { return frame.velocity[i].x * frame.velocity[i].y; }), 0, 0.006);
    EXPECT_TRUE(std::ranges::all_of(frame.color, [](const Vec3f& c) { return std::abs(c.x + c.z - 1) < 1e-6F; }));
}

TEST(Emitters, AddingAnEmitterMovesNoOtherParticle) {
    const std::string ball = "{shape: sphere, burst: 500}";
    const Frame alone = last_frame(clock(0) + "emitters: {a: " + ball + "}");
    const Frame both = last_frame(clock(0) + "emitters: {b: " + ball + ", a: " + ball + "}");
    EXPECT_TRUE(std::equal(alone.position.begin(), alone.position.end(), both.position.begin() + 500));
    EXPECT_NE(both.position[0], alone.position[0]);
    EXPECT_NE(last_frame(clock(0) + "seed: 1\nemitters: {a: " + ball + "}").position[0], alone.position[0]);
}

TEST(Emitters, IdsGoByStepThenEmitter) {
    const Frame frame = last_frame(clock(1, 2, 1) + "emitters: {a: {rate: 4}, b: {rate: 2}}");
    EXPECT_EQ(frame.emitter, (Buffer<std::int32_t>{0, 0, 1, 0, 0, 1}));
    EXPECT_EQ(frame.id, (Buffer<std::int32_t>{0, 1, 2, 3, 4, 5}));
}

// Births that might fill a cap are booked one by one, and others on all threads.
TEST(Emitters, ACapThatIsNeverReachedChangesNothing) {
    const auto with = [](const std::string& parents, const std::string& children) {
        return last_frame(clock(2, 2, 10) + fmt::format(R"(emitters:
  a: {{rate: {{keys: {{0: 2e5, 1: 9e5}}}}, burst: {{count: 5, interval: 0.13}}, lifetime: {{min: 0, max: 0.1}}, speed: 1,
      on_death: {{emit: b, count: 2}}{}}}
  b: {{rate: 3e5, speed: 2{}}})",
                                                        parents, children));
    };
    const auto expect_same = [](const Frame& free, const Frame& capped) {
        EXPECT_TRUE(std::ranges::is_sorted(free.id, std::less_equal()));
        EXPECT_TRUE(free.id == capped.id);
        EXPECT_TRUE(free.position == capped.position);
    };
    const std::string roomy = ", max_particles: 1e8";
    const Frame lasting = with("", "");
    EXPECT_GT(lasting.count, 100000U);
    expect_same(lasting, with(roomy, roomy));

    const std::string brief = ", lifetime: 0.03";
    const Frame dying = with("", brief);
    EXPECT_GT(dying.count, 30000U);
    expect_same(dying, with(roomy, brief + roomy));
    expect_same(dying, with(", max_particles: 22000", brief + ", max_particles: 70000"));
}

TEST(Emitters, ACapHoldsAndRefillsPastTheCountsThatADoubleTellsApart) {
    for (const std::string births :
         {"rate: 1e17, lifetime: 0.65", "burst: {count: 9e15, interval: 0.001, times: 200}, rate: 500"}) {
        const Frame frame =
            last_frame(clock(8, 8, 10) + fmt::format("emitters: {{a: {{{}, max_particles: 2}}}}", births));
        ASSERT_EQ(frame.count, 2U) << births;
        EXPECT_EQ(frame.id[0], births.starts_with("rate") ? 2 : 0);
    }
}

// An emitter without keys launches in vectors, and one with keys a particle at a time.
TEST(Emitters, KeysThatChangeNothingYetGiveTheSameBirths) {
    for (const std::string settings : {
             "shape: box, direction: random, speed: {min: 0, max: 5}",
             "shape: sphere, direction: [1, 2, 3], spread: 20, speed: 2, rotation: [10, 20, 30], scale: [1, 2, 3]",
             "shape: sphere, emit_from: surface, velocity: {min: [0, 0, 0], max: [1, 2, 3]}, rotation: [0, 40, 0]",
             "shape: circle, velocity: {min: [0, 0, 0], max: [1, 2, 3]}, speed: {min: -1, max: 1}",
         }) {
        const Frame steady = born("burst: 500, rate: 9000, position: [1, 2, 3], " + settings, clock(2));
        const Frame keyed =
            born("burst: 500, rate: 9000, position: {keys: {5: [1, 2, 3], 6: [0, 0, 0]}}, " + settings, clock(2));
        EXPECT_EQ(steady.count, 1250U);
        EXPECT_TRUE(steady.position == keyed.position) << settings;
        EXPECT_TRUE(steady.velocity == keyed.velocity) << settings;
    }
}

TEST(Emitters, AttributesThatAllShareAreTheSameAsIfWorkedOutForEach) {
    const std::string plain = "rate: 9000, radius: 0.3, color: [0.1, 0.2, 0.3], opacity: 0.7, lifetime: 3, mass: 2, ";
    const std::string later =
        "rate: 9000, radius: {keys: {5: 0.3, 6: 1}}, color: {keys: {5: [0.1, 0.2, 0.3], 6: 1}}, "
        "opacity: {keys: {5: 0.7, 6: 1}}, lifetime: {keys: {5: 3, 6: 1}}, mass: {keys: {5: 2, 6: 1}}, ";
    for (const std::string ageing :
         {"angle: 30", "spin: 90, growth: 0.5", "over_life: {radius: {0: 2}, color: {0: 1, 1: 0}}"}) {
        const Frame shared = born(plain + ageing, clock(2));
        const Frame each = born(later + ageing, clock(2));
        EXPECT_EQ(shared.count, 750U);
        for (const auto column : {&Frame::radius, &Frame::opacity, &Frame::life, &Frame::mass, &Frame::angle})
            EXPECT_TRUE(shared.*column == each.*column) << ageing;
        EXPECT_TRUE(shared.color == each.color) << ageing;
    }
}

TEST(Emitters, ParticlesKeepTheirIdentityAsOthersDie) {
    const std::string emitter = "{rate: 30000, velocity: {min: [0, 0, 0], max: [1, 0, 0]}, lifetime: {min: 0, max: 1}}";
    const auto frames = simulate(clock(40, 2) + "emitters: {a: " + emitter + ", b: " + emitter + "}");
    const Frame& early = frames[30];
    const Frame& late = frames[40];
    EXPECT_NEAR(static_cast<double>(late.count), 30000, 400);
    EXPECT_EQ(std::ranges::adjacent_find(late.id, std::greater_equal{}), late.id.end());
    for (std::size_t i = 0; i < early.count; ++i) {
        const auto found = std::ranges::lower_bound(late.id, early.id[i]);
        const bool survives = *found == early.id[i];
        ASSERT_EQ(survives, early.age[i] + 10.0 / 24 < early.life[i]);
        const auto row = static_cast<std::size_t>(found - late.id.begin());
        ASSERT_TRUE(!survives || std::abs(late.position[row].x - early.velocity[i].x * late.age[row]) < 1e-6F);
    }
}

TEST(Emitters, TooManyParticlesAreRefusedByName) {
    EXPECT_TRUE(contains(error_of([] { born("rate: 1e30", clock(1)); }), "emitter 'a' would bring the scene to"));
    EXPECT_TRUE(contains(error_of([] { born("shape: box, fill: {spacing: 1e-9}"); }),
                         "shot.yaml:2:34: 'fill' in emitter 'a' spans 1e+27 points"));
}

}  // namespace
}  // namespace mote::test
