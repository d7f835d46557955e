#include <set>

#include "core/runtime/parallel.hpp"
#include "core/shapes/cloth_topology.hpp"
#include "io/file_contents.hpp"
#include "tests/support/support.hpp"

namespace mote::test {
namespace {

std::string two_points(const std::string& springs, const std::string& more = "") {
    return fmt::format(
        "emitters: {{a: {{shape: {{type: points, positions: [[0, 0, 0], [3, 0, 0]]}}, springs: {{connect: [[0, 1]], "
        "{}}}{}}}}}\n",
        springs, more);
}

// x = 2 + e^(−t) (cos ωt + sin ωt / ω), with ω² = 4π² − 1.
TEST(Springs, ADampedOscillatorFollowsItsClosedFormUnderEveryIntegrator) {
    const double omega = std::sqrt(4 * pi * pi - 1);
    const double expected = 2 + std::exp(-1.0) * (std::cos(omega) + std::sin(omega) / omega);
    for (const auto& [integrator, tolerance] : {std::pair("velocity_verlet", 2e-4),
                                                {"verlet", 2e-4},
                                                {"rk4", 1e-6},
                                                {"semi_implicit_euler", 5e-3},
                                                {"euler", 5e-2}}) {
        const Frame frame =
            last_frame(clock(24, 8) + fmt::format("integrator: {}\n", integrator) +
                       two_points(fmt::format("stiffness: {}, damping: 2, rest_length: 2, pin: [0]", 4 * pi * pi)));
        EXPECT_NEAR(frame.position[1].x, expected, tolerance) << integrator;
        EXPECT_EQ(frame.position[0], Vec3f{});
    }
}

TEST(Springs, BeginAtTheirOwnTimeWithinAStep) {
    const Frame frame =
        last_frame(clock(24, 16) + two_points("stiffness: 9, rest_length: 2, pin: [0]", ", start: 0.3111"));
    EXPECT_NEAR(frame.position[1].x, 2 + std::cos(3 * (1 - 0.3111)), 1e-4);
}

TEST(Springs, APinThatLeapsHasNoSpeed) {
    const std::vector<Frame> frames =
        simulate(clock(4) +
                 two_points("stiffness: 9, pin: [0]", ", position: {keys: {0: [0, 0, 0], 2f: [1, 0, 0]}, ease: step}"));
    ASSERT_EQ(frames.size(), 5U);
    for (const Frame& frame : frames) EXPECT_EQ(frame.velocity[0], Vec3f{});
    EXPECT_TRUE(is_near(frames.back().position[0], {1, 0, 0}, 1e-5));
}

TEST(Springs, EachTriangleOfALargeFanTearsAlone) {
    TriangleMesh fan;
    fan.vertices.emplace_back();
    for (std::uint32_t i = 0; i < 64; ++i) {
        fan.vertices.push_back({std::cos(i * pi / 32), 0, std::sin(i * pi / 32)});
        fan.triangles.push_back({0, i + 1, (i + 1) % 64 + 1});
    }
    const ClothTopology topology = ClothTopology::of_mesh(fan);
    std::set<std::pair<std::uint32_t, int>> bits;
    for (std::size_t i = 0; i < 64; ++i) bits.emplace(topology.mesh.triangles[i][0], topology.tear_bits[i]);
    EXPECT_EQ(bits.size(), 64U);
}

TEST(Springs, ADamperDoesNotBrakeRotation) {
    const Frame frame = last_frame(clock(96) +
                                       "emitters: {a: {shape: {type: points, file: p.csv}, springs: {stiffness: 1e4, "
                                       "damping: 50, connect: [[0, 1]]}}}",
                                   {{"p.csv", "x,y,z,vx,vy,vz\n-1,0,0,0,-1,0\n1,0,0,0,1,0\n"}});
    EXPECT_TRUE(is_near(cross(frame.position[0], frame.velocity[0]) + cross(frame.position[1], frame.velocity[1]),
                        {0, 0, 2}, 1e-5));
    EXPECT_EQ(frame.velocity[0], -frame.velocity[1]);
}

TEST(Springs, AHangingChainStretchesByHookesLaw) {
    const Frame frame = last_frame(clock(240) +
                                   "forces: {gravity: {acceleration: [0, -10, 0]}, drag: {rate: 4}}\n"
                                   "emitters: {a: {shape: {type: line, from: [0, 0, 0], to: [0, -10, 0], count: 11}, "
                                   "springs: {stiffness: 1000, pin: [0]}}}");
    for (std::size_t i = 0; i < 10; ++i)
        EXPECT_NEAR(frame.position[i].y - frame.position[i + 1].y, 1 + (10.0 - static_cast<double>(i)) / 100, 1e-5);
}

TEST(Springs, StiffOnesAreStableAtOneSubstepUnderEveryIntegrator) {
    for (const char* integrator : {"velocity_verlet", "verlet", "rk4", "semi_implicit_euler", "euler"}) {
        const Frame frame = last_frame(clock(24) + gravity + fmt::format("integrator: {}\n", integrator) +
                                       "planes: {floor: {point: [0, -1, 0], restitution: 1}}\n"
                                       "emitters: {a: {shape: {type: box, size: [0.3, 0.3, 0.3]}, rotation: [20, 0, "
                                       "30], fill: {spacing: 0.1}, mass: 0.01, springs: {stiffness: 1e4}}}");
        EXPECT_NEAR(length(frame.position.front() - frame.position.back()), std::sqrt(3 * 0.01), 0.01) << integrator;
        const double energy = mean(frame.count, [&](std::size_t i) {
            return 10 * frame.position[i].y + length_squared(frame.velocity[i]) / 2;
        });
        EXPECT_LT(energy, 0.5) << integrator;
    }
}

TEST(Springs, PinsFollowAnAnimatedEmitter) {
    const Frame frame =
        last_frame(clock(12) + gravity + R"(emitters: {a: {shape: {type: grid, size: [2, 2], count: [3, 3]},
        position: {keys: {0: [0, 0, 0], 1: [4, 0, 0]}}, rotation: {keys: {0: [0, 0, 0], 1: [0, 180, 0]}},
        springs: {stiffness: 5000, damping: 20, pin: {shape: {type: box, size: [3, 1, 0.1]}, position: [0, 0, -1]}}}})");
    EXPECT_TRUE(is_near(frame.position[1], {1, 0, 0}, 1e-6));
    EXPECT_TRUE(is_near(frame.velocity[1], {4, 0, pi}, 0.02));
    EXPECT_LT(frame.position[7].y, -0.3);
    EXPECT_NEAR(length(frame.position[4] - frame.position[1]), 1, 0.1);
}

TEST(Springs, TearAtTheirStrainAndLetGoOfTheDead) {
    const auto height = [](const std::string& springs, const std::string& more = "") {
        return last_frame(clock(48) + "forces: {push: {force: [30, 0, 0]}}\n" +
                          two_points("stiffness: 100, damping: 20, pin: [0]" + springs, more))
            .position.back()
            .x;
    };
    EXPECT_NEAR(height(", tear: 0.11"), 3.3, 1e-4);
    EXPECT_GT(height(", tear: 0.09"), 20);
    const Frame orphan = last_frame(
        clock(24) + "forces: {push: {force: [30, 0, 0]}}\ncolliders: {k: {shape: sphere, response: kill}}\n" +
        two_points("stiffness: 100"));
    ASSERT_EQ(orphan.count, 1U);
    EXPECT_NEAR(orphan.position[0].x, 18, 1e-4);
}

const std::string sheet = R"(emitters:
  cloth: {shape: {type: grid, size: [2, 2], count: [20, 20]}, position: [0, 0.7, 0], mass: 0.001, springs: {stiffness: 200, damping: 0.02},
          on_collision: {emit: dust}}
  dust: {lifetime: 0.1}
forces: {gravity: {}, drag: {rate: 1}}
colliders: {ball: {shape: {type: sphere, radius: 0.5}, friction: 0.8, restitution: 0}}
)";

TEST(Cloth, DrapesWithEventsAndTheSameOnAnyThreadCount) {
    std::array<std::vector<Frame>, 2> runs;
    for (const int threads : {1, 3}) with_threads(threads, [&] { runs.at(threads / 3) = simulate(clock(18) + sheet); });
    const Frame& frame = runs[0].back();
    EXPECT_EQ(frame.position, runs[1].back().position);
    EXPECT_GT(runs[0][7].count, 400U);
    for (std::size_t i = 0; i < 400; ++i) {
        ASSERT_GT(length(frame.position[i]), 0.5F);
        if (i % 20 > 0) {
            ASSERT_LT(length(frame.position[i] - frame.position[i - 1]), 1.1 * 2 / 19);
        }
    }
    EXPECT_GT(frame.position[210].y, 0.48);
    EXPECT_LT(frame.position[0].y, 0);
}

TEST(Cloth, IsWrittenAsItsOwnTrianglesWithoutTheTornOnes) {
    const TempFolder folder;
    folder.write("cube.obj", cube_obj);
    run_scene(folder, clock(12) + gravity + R"(emitters:
  flag: {shape: {type: grid, size: [1, 2], count: [2, 3]}, rotation: [90, 0, 0], springs: {stiffness: 50, tear: 0.1, pin: [0, 1, 2, 3]}}
  cube: {shape: {type: mesh, file: cube.obj}, springs: {stiffness: 100, bend: 1, self_collision: false}}
outputs: {flag: {type: mesh, path: f.#.obj, emitters: [flag]}, all: {type: mesh, path: a.#.ply}}
)");
    const auto mesh = [&](const char* name) {
        return std::get<MeshFile>(read_contents(folder.path() / "out" / name)).mesh;
    };
    EXPECT_EQ(mesh("f.0.obj").triangles.size(), 4U);
    EXPECT_EQ(mesh("f.0.obj").uvs.at(0)[0], (Uv{0, 1}));
    EXPECT_EQ(mesh("f.12.obj").triangles.size(), 2U);
    EXPECT_EQ(mesh("f.12.obj").vertices.size(), 6U);
    EXPECT_EQ(mesh("a.12.ply").triangles.size(), 14U);
    EXPECT_TRUE(is_near(mesh("a.12.ply").vertices.back(), {0.5, 0.5 - 1.25, 0.5}, 1e-5));
}

TEST(Cloth, IsLitAsASurfaceFromEitherSide) {
    for (const int turn : {90, -90}) {
        const Image image = picture(
            clock(0) +
            fmt::format(
                R"(emitters: {{a: {{shape: {{type: grid, count: [4, 4]}}, rotation: [{}, 0, 0], color: [1, 0.5, 0], springs: {{stiffness: 1}}}}}}
camera: {{position: [0, 0, 5], resolution: [72, 48]}}
lights: {{sun: {{direction: [0, -1, -1]}}}}
looks: {{cloth: {{material: {{color: 0.5}}}}}})",
                turn));
        EXPECT_TRUE(is_near(rgb_of(image.at(36, 24)), Vec3{1, 0.5, 0} * (0.5 / pi * std::sqrt(0.5)), 1e-4));
        EXPECT_NEAR(mean(image.pixels.size(), [&](std::size_t i) { return image.pixels[i][3]; }) * 72 * 48, 400, 4);
    }
}

TEST(Springs, MistakesAreLocatedAndSayWhatToChange) {
    const auto rope = [](const std::string& springs,
                         const std::string& shape = "{type: line, from: [0, 0, 0], to: [1, 0, 0], count: 3}") {
        return scene_errors(fmt::format("emitters:\n  a:\n    shape: {}\n    springs: {{{}}}", shape, springs));
    };
    EXPECT_EQ(rope("stiffness: 1, pin: [3]"),
              "shot.yaml:4:34: 'springs.pin' in emitter 'a' names particle 3, but the indices run from 0 to 2");
    EXPECT_TRUE(contains(rope("stiffness: 1, connect: [[0, 7]]"), "joins [0, 7], but the indices run from 0 to 2"));
    EXPECT_TRUE(contains(rope("stiffness: 1, connect: [[1, 1]]"), "to itself"));
    EXPECT_TRUE(contains(rope("stiffness: 1, connect: {distance: 0.1}"), "raise its 'distance'"));
    EXPECT_EQ(rope("stiffness: 1, connect: {distance: 0.5}"), "");
    EXPECT_TRUE(contains(rope("stiffness: 1e15"),
                         "shot.yaml:4:26: 'springs.stiffness' in emitter 'a' would need 6.3e+07 steps a second"));
    EXPECT_TRUE(contains(rope("stiffness: 1, damping: 1e9"), "'springs.damping'"));
    EXPECT_TRUE(contains(rope("stiffness: -1"), "'springs.stiffness'"));
    EXPECT_TRUE(contains(rope("stiffness: 1, pin: {shape: box, position: [0, 9, 0]}"), "holds no particle"));
    EXPECT_TRUE(contains(rope("stiffness: 1, shear: 0.5"), "only applies to the edges of a grid"));
    EXPECT_TRUE(contains(rope("stiffness: 1", "sphere"), "has nothing to join"));
    EXPECT_TRUE(contains(rope("stiffness: 1", "{type: points, positions: [[0, 0, 0]]}"), "needs {distance: D}"));
    EXPECT_TRUE(contains(scene_errors("looks: {cloth: {}}"), "has no cloth to draw"));
    EXPECT_TRUE(contains(scene_errors("outputs: {mesh: {path: m.####.obj}}"), "needs 'voxel_size'"));
}

}  // namespace
}  // namespace mote::test
