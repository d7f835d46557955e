#include "core/runtime/parallel.hpp"
#include "io/meshes/mesh_file.hpp"
#include "tests/support/continuum.hpp"

namespace mote::test {
namespace {

double spread_along(const Frame& frame, int axis) {
    const double middle = average(frame.position)[axis];
    return std::sqrt(mean(frame.count, [&](std::size_t i) { return square(frame.position[i][axis] - middle); }));
}

// ω² = 8σ / (ρR³), so a water drop of 1 cm radius is flattest after 0.131 s.
// With a quarter of the tension, it takes twice as long.
TEST(Liquid, ADropWobblesAtRayleighsFrequency) {
    for (const auto& [tension, fps] : {std::pair{0.072, 200}, {0.018, 100}}) {
        const std::vector<Frame> frames =
            simulate(clock(40, 1, fps) +
                     fmt::format("emitters: {{a: {{shape: {{type: sphere, radius: 0.01}}, scale: [1.21, 0.909, 0.909], "
                                 "fill: {{spacing: 0.00125}}, liquid: {{surface_tension: {}}}}}}}",
                                 tension));
        const auto length_of = [](const Frame& frame) { return spread_along(frame, 0) / spread_along(frame, 1); };
        const Frame& flattest = *std::ranges::min_element(frames, {}, length_of);
        EXPECT_NEAR(flattest.number, 26.2, 3.5);
        EXPECT_LT(length_of(flattest), 0.95);
        EXPECT_TRUE(is_near(average(frames.back().velocity), {}, 1e-5));
    }
}

TEST(Liquid, ADamBreaksAsMeasuredAndTheSameOnAnyThreadCount) {
    const std::string scene = clock(26, 1, 100) + "forces: {gravity: {}}\n" + channel(0.1) +
                              "emitters: {a: " + lump(".4, .8, .1", ".2, .4, .05", 0.025, "liquid: {}") + "}";
    std::array<Frame, 2> frames;
    with_threads(1, [&] { frames[0] = last_frame(scene); });
    with_threads(5, [&] { frames[1] = last_frame(scene); });
    EXPECT_NEAR(quantile(frames[0], 0, 0.995) / 0.4, 2.11, 0.2);
    EXPECT_TRUE(std::ranges::equal(frames[0].position, frames[1].position));
}

// The mean speed is g sin θ H² / 3ν.
TEST(Liquid, AFilmOfHoneyFlowsAsNusseltFound) {
    const Frame frame =
        last_frame(clock(1) + "forces: {gravity: {acceleration: [1, -2, 0]}}\nplanes: {floor: {}}\nemitters: {a: " +
                   lump(".05, .006, .05", "0, .003, 0", 0.001, "liquid: {viscosity: 10, surface_tension: 0}") + "}");
    std::vector<Vec3f> inner;
    for (std::size_t i = 0; i < frame.count; ++i) {
        if (std::hypot(frame.position[i].x, frame.position[i].z) < 0.008F) inner.push_back(frame.velocity[i]);
    }
    EXPECT_NEAR(average(inner).x, 0.0012, 0.00012);
}

// A puddle is 2 √(σ / ρg) sin(θ / 2) deep, where cos θ = 2 × adhesion − 1.
TEST(Liquid, APuddleIsAsDeepAsItsAdhesionAllows) {
    for (const double adhesion : {0.0, 0.5}) {
        const Frame frame = last_frame(
            clock(20) + fmt::format("forces: {{gravity: {{}}}}\nplanes: {{floor: {{adhesion: {}}}}}\n", adhesion) +
            "emitters: {a: " + lump(".024, .005, .024", "0, .0025, 0", 0.001, "liquid: {viscosity: 0.005}") + "}");
        const auto in_middle =
            std::ranges::count_if(frame.position, [](const Vec3f& at) { return std::hypot(at.x, at.z) < 0.007F; });
        const double depth = 2 * std::sqrt(0.072 / 9810 * (1 - adhesion));
        EXPECT_NEAR(static_cast<double>(in_middle) * 1e-9 / (pi * 0.007 * 0.007), depth, 0.17 * depth) << adhesion;
        EXPECT_GT(quantile(frame, 1, 0), 0.00049);
    }
}

TEST(Liquid, ALighterOneFloatsWhateverTheSizesOfTheirParticles) {
    const Frame frame = last_frame(clock(60) + gravity +
                                   "colliders: {tank: {shape: {type: box, size: [0.12, 1, 0.06]}, position: [0, 0.5, "
                                   "0], inside: true}}\nemitters:\n  oil: " +
                                   lump(".06, .096, .06", "-.03, .048, 0", 0.012, "liquid: {density: 400}") +
                                   "\n  water: " + lump(".06, .095, .06", ".03, .0475, 0", 0.005, "liquid: {}"));
    const auto oil = static_cast<std::size_t>(std::ranges::count(frame.emitter, 0));
    const auto depth_of = [](std::size_t count, double spacing) {
        return static_cast<double>(count) * spacing * spacing * spacing / (0.12 * 0.06);
    };
    const double water_depth = depth_of(frame.count - oil, 0.005);
    EXPECT_NEAR(average(std::span(frame.position).subspan(oil)).y, water_depth / 2, 0.005);
    EXPECT_NEAR(average(std::span(frame.position).first(oil)).y, water_depth + depth_of(oil, 0.012) / 2, 0.01);
}

TEST(Liquid, KeepsItsMomentumBetweenParticlesOfVeryDifferentSizes) {
    // The large particle has 80 times the spacing of the drop's, and 80³ times the mass.
    const Frame frame = last_frame(
        clock(5, 4, 100) +
        "emitters: {large: {burst: 1, radius: 0.16, position: [0.11, 0, 0], liquid: {surface_tension: 0}}, drop: "
        "{shape: "
        "{type: sphere, radius: 0.03}, velocity: [0.5, 0, 0], fill: {spacing: 0.004}, liquid: {surface_tension: 0}}}");
    const auto count = static_cast<double>(frame.count - 1);
    const double taken = frame.velocity[0].x * 512000 / count;
    EXPECT_GT(taken, 0.1);
    EXPECT_NEAR(taken + average(std::span(frame.velocity).subspan(1)).x, 0.5, 1e-3);
}

// Two blocks in one place must swell to a ball or a cube of twice the volume, whose spread is 0.036.
TEST(Liquid, ThatIsBornTooCloseSwellsQuietly) {
    const std::string block = lump(".1, .1, .1", "0, 0, 0", 0.01, "liquid: {}");
    const Frame frame = last_frame(clock(24) + "emitters: {a: " + block + ", b: " + block + "}");
    EXPECT_NEAR(spread_along(frame, 0), 0.036, 0.003);
    EXPECT_LT(top_speed(frame), 0.15);
}

TEST(Liquid, FarFromTheOriginItFlowsAlike) {
    const auto width_at = [](int x) {
        return spread_along(last_frame(clock(3) + gravity + "planes: {floor: {}}\nemitters: {a: " +
                                       lump(".02, .02, .02", fmt::format("{}, .01, 0", x), 0.002, "liquid: {}") + "}"),
                            2);
    };
    EXPECT_NEAR(width_at(20000), width_at(0), 0.001);
}

TEST(Liquid, StrikesSticksAndIsKilled) {
    const auto after_fall = [](const std::string& plane, const std::string& more) {
        return last_frame(clock(8) + "forces: {gravity: {acceleration: [3, -10, 0]}}\nplanes: {floor: {" + plane +
                          "}}\nemitters:\n  b: {}\n  a: {position: [0, 0.1, 0], burst: 1, liquid: {}" + more + "}");
    };
    const Frame struck = after_fall("", ", on_collision: {emit: b}");
    ASSERT_EQ(struck.count, 2U);
    EXPECT_NEAR(struck.position[0].y, 0.01, 1e-4);
    EXPECT_NEAR(struck.velocity[0].x, 1, 1e-3);
    EXPECT_EQ(after_fall("response: stick", "").velocity[0], Vec3f{});
    EXPECT_NEAR(after_fall("friction: 0.1", "").velocity[0].x, 1 - 1 / 3.0, 0.02);
    EXPECT_EQ(after_fall("response: kill", "").count, 0U);
}

TEST(Liquid, MistakesAreLocatedAndSayWhatToChange) {
    const auto errors = [](const std::string& settings) { return scene_errors("emitters:\n  a: {" + settings + "}"); };
    EXPECT_TRUE(contains(errors("burst: 1, liquid: {}, matter: water"), "cannot be combined with 'matter'"));
    EXPECT_TRUE(contains(errors("burst: 1, liquid: {}, radius: 0"), "must be above 0 for a liquid"));
    EXPECT_TRUE(contains(errors("shape: box, fill: {spacing: 0.1}, radius: 0.2, liquid: {}"), "make it 0.05"));
    EXPECT_TRUE(contains(errors("burst: 1, whitewater: {emit: a}"), "needs a 'liquid'"));
    EXPECT_TRUE(contains(errors("burst: 1, liquid: {}, whitewater: {emit: a}"), "free particles"));
    EXPECT_TRUE(contains(errors("burst: 1, liquid: {}, each_step: radius = 0"), "gives its volume"));
    EXPECT_TRUE(contains(errors("burst: 1, liquid: {}}\n  b: {burst: 1, liquid: {density: 1}"), "under 1/20"));
    for (const int count : {500, 200000}) {
        const std::string crowded =
            error_of([&] { last_frame(clock(1) + fmt::format("emitters:\n  a: {{burst: {}, liquid: {{}}}}", count)); });
        EXPECT_TRUE(contains(crowded, ":3:3: the liquid of emitter 'a' is packed"));
    }
}

/// The surface of `kernel: liquid` round some particles.
TriangleMesh liquid_surface(const std::string& emitter, const std::string& more = "") {
    const TempFolder folder;
    run_scene(folder, clock(0) + more + "emitters: {a: " + emitter +
                          "}\noutputs: {mesh: {path: m.obj, voxel_size: 0.002, kernel: liquid}}");
    return read_mesh(folder.path() / "out/m.obj");
}

TEST(LiquidSurface, EnclosesTheVolumeOfABlockASheetAThreadAndADrop) {
    for (const auto& [counts, tolerance] : {std::pair{Vec3i{20, 8, 20}, 0.05},
                                            {{20, 1, 20}, 0.3},
                                            {{20, 1, 1}, 0.3},
                                            {{1, 1, 1}, 0.15},
                                            {{3, 3, 3}, 0.3}}) {
        std::string points;
        for_each_cell({1, 1, 1}, counts, [&](const Vec3i& at) {
            points += fmt::format("[{}, {}, {}], ", 0.01 * at.x, 0.01 * at.y, 0.01 * at.z);
        });
        const TriangleMesh mesh = liquid_surface("{radius: 0.005, shape: {type: points, positions: [" + points + "]}}");
        const int count = counts.x * counts.y * counts.z;
        double volume = 0;
        for (const auto& [a, b, c] : mesh.triangles)
            volume += dot(mesh.vertices[a], cross(mesh.vertices[b], mesh.vertices[c])) / 6;
        EXPECT_NEAR(volume / (count * 1e-6), 1, tolerance) << count;
    }
}

TEST(LiquidSurface, IsFlatOnAPoolAndReachesIntoAVisibleWall) {
    const std::string pool =
        "{shape: {type: box, size: [.2, .06, .2]}, position: [0, .03, 0], fill: {spacing: 0.01, jitter: 0.2}}";
    std::vector<double> tops;
    for (const Vec3& vertex : liquid_surface(pool, "planes: {floor: {material: {emission: 1}}}\n").vertices) {
        if (std::hypot(vertex.x, vertex.z) > 0.07) continue;
        if (vertex.y > 0.03) tops.push_back(vertex.y);
        ASSERT_TRUE(vertex.y > 0.03 || (vertex.y < 0 && vertex.y > -0.006)) << vertex.y;
    }
    EXPECT_LT(std::sqrt(mean(tops.size(), [&](std::size_t i) { return square(tops[i] - 0.06); })), 7e-4);
}

TEST(Liquid, ThatIsSqueezedWithNoWayOutSaysSo) {
    const std::string scene =
        clock(6) + gravity +
        "planes: {lid: {normal: [0, -1, 0], point: {keys: {0: [0, 0.04, 0], 0.25: [0, 0.025, 0]}}}}\ncolliders: {t: "
        "{shape: {type: box, size: [0.04, 0.1, 0.04]}, position: [0, 0.05, 0], inside: true}}\nemitters: {a: " +
        lump(".04, .04, .04", "0, .02, 0", 0.005, "liquid: {}") + "}";
    EXPECT_TRUE(contains(error_of([&] { simulate(scene); }), "obstacles squeeze it"));
}

}  // namespace
}  // namespace mote::test
