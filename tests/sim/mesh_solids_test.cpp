// What a mesh encloses, and meshes that are far away or used many times.

#include "core/geometry/mesh/mesh_interior.hpp"
#include "shot/scene/scene.hpp"
#include "tests/support/support.hpp"

namespace mote::test {
namespace {

struct Cube {
    Vec3 centre;
    double side = 1;
    bool is_inside_out = false;
};

/// An OBJ of cubes. With `careless`, one face of each is wound the wrong way.
std::string cubes_obj(const std::vector<Cube>& blocks, bool careless = false) {
    const TriangleMesh cube = TriangleMesh::cube();
    std::string text;
    for (const Cube& block : blocks) {
        for (const Vec3& corner : cube.vertices) {
            const Vec3 place = block.centre + corner * (block.side / 2);
            text += fmt::format("v {} {} {}\n", place.x, place.y, place.z);
        }
        for (std::size_t i = 0; i < cube.triangles.size(); ++i) {
            const auto index = [&](std::size_t k) { return static_cast<int>(cube.triangles[i][k]) - 8; };
            const bool is_reversed = block.is_inside_out != (careless && i == 0);
            text += fmt::format("f {} {} {}\n", index(0), index(is_reversed ? 2 : 1), index(is_reversed ? 1 : 2));
        }
    }
    return text;
}

std::size_t filled_points(const std::string& obj) {
    return last_frame(clock(0) + "emitters: {a: {shape: {type: mesh, file: m.obj}, fill: {spacing: 0.1}}}",
                      {{"m.obj", obj}})
        .count;
}

TEST(MeshSolids, PartsThatOverlapOrTouchAreOneSolidHoweverTheyAreWound) {
    for (const bool careless : {false, true}) {
        for (const auto& [first, second] : {std::pair(false, false), {true, true}, {false, true}})
            EXPECT_EQ(filled_points(cubes_obj({{{}, 1, first}, {{0.5, 0.2, 0.2}, 1, second}}, careless)), 1680U);
    }
    EXPECT_EQ(filled_points(cubes_obj({{}, {{1, 0, 0}}})), 2000U);
    EXPECT_EQ(filled_points(cubes_obj({{}, {{1, 1, 0}}})), 2000U);
    EXPECT_EQ(filled_points(cubes_obj({{}, {}})), 1000U);
}

TEST(MeshSolids, APartWithinAnotherIsACavityOnlyIfWoundTheOtherWay) {
    EXPECT_EQ(filled_points(cubes_obj({{}, {{}, 0.6}})), 1000U);
    EXPECT_EQ(filled_points(cubes_obj({{}, {{}, 0.6, true}})), 784U);
    EXPECT_EQ(filled_points(cubes_obj({{{}, 1, true}, {{}, 0.6}})), 784U);
    const Cube cavity{{}, 0.6, true};
    EXPECT_EQ(filled_points(cubes_obj({{}, cavity, {{2, 0, 0}, 1, true}, {{2, 0, 0}, 0.6}})), 2 * 784U);
    EXPECT_EQ(filled_points(cubes_obj({{}, cavity, {{3, 0, 0}, 2, true}})), 8784U);
}

TEST(MeshSolids, ARayThroughAnEdgeOrACornerCrossesOnce) {
    const TriangleMesh cube = TriangleMesh::cube();
    const TriangleBvh tree(cube, {});
    const MeshInterior interior(cube);
    for_each_cell(Vec3i::all(-1), Vec3i::all(1), [&](const Vec3i& way) {
        if (way == Vec3i{}) return;
        const Vec3 direction = normalized(way.as<double>());
        EXPECT_NEAR(interior.exit_distance(tree, {{}, direction}).value_or(0), length(way.as<double>()), 1e-12);
        EXPECT_FALSE(interior.starts_inside(tree, {direction * -4.0, direction}));
    });
}

TEST(MeshSolids, NormalsPointOutOfEachPartAndARegionFadesOnlyAtTheOuterSurface) {
    const Frame born = last_frame(
        clock(0) + "emitters: {a: {shape: {type: mesh, file: m.obj}, burst: 200, speed: 1, direction: normal}}",
        {{"m.obj", cubes_obj({{{-2, 0, 0}}, {{2, 0, 0}, 1, true}}, true)}});
    ASSERT_EQ(born.count, 200U);
    for (std::size_t i = 0; i < born.count; ++i)
        EXPECT_NEAR(dot(born.velocity[i], born.position[i] - Vec3f{born.position[i].x < 0 ? -2.0F : 2.0F, 0, 0}), 0.5,
                    1e-5);

    // The solid reaches to x = 0.9, and its inner faces lie at 0.1.
    const Frame pushed = last_frame(clock(1, 1, 1000) + R"(emitters: {a: {position: [0.09, 0, 0], burst: 1}}
forces: {gravity: {acceleration: [0, 0, 1000], region: {shape: {type: mesh, file: m.obj}, attenuation: 1}}})",
                                    {{"m.obj", cubes_obj({{{-0.4, 0, 0}}, {{0.4, 0, 0}}})}});
    EXPECT_NEAR(pushed.velocity[0].z, 0.9, 1e-3);
}

TEST(MeshSolids, AClosedMeshHoldsItsParticlesFarFromTheOrigin) {
    for (const char* more : {"", ", rotation: [20, 30, 10]", ", rotation: {keys: {0: [0, 0, 0], 2: [0, 90, 20]}}"}) {
        const Frame frame = last_frame(clock(24, 4) + gravity +
                                           fmt::format(R"(
emitters: {{a: {{position: [1e7, 0, 3e6], shape: {{type: sphere, radius: 0.49}}, burst: 100, speed: 3, direction: random}}}}
colliders: {{c: {{shape: {{type: mesh, file: m.obj}}, position: [1e7, 0, 3e6], friction: 0.1{}}}}})",
                                                       more),
                                       {{"m.obj", cube_obj}});
        ASSERT_EQ(frame.count, 100U) << more;
        for (const Vec3f& position : frame.position)
            EXPECT_TRUE(position.y > -0.87 && position.y < 0.3) << more << position.y;
    }
}

TEST(MeshSolids, AFileIsHeldOnceAndItsCopiesCollideAsASingleOneDoes) {
    const std::string scene = clock(24, 2) + gravity + R"(
emitters: {a: {shape: circle, position: [0, 2, 0], burst: 200}}
colliders:
  c: {shape: {type: mesh, file: m.obj}, rotation: [20, 30, 10], scale: [2, 1, 1.5], friction: 0.3}
)";
    const std::string copy = "  d: {shape: {type: mesh, file: ./m.obj}, position: [99, 0, 0]}";
    const Frame alone = last_frame(scene, {{"m.obj", cube_obj}});
    const Frame copied = last_frame(scene + copy, {{"m.obj", cube_obj}});
    EXPECT_GT(std::ranges::count_if(alone.velocity, [](const Vec3f& velocity) { return velocity.x != 0; }), 100);
    ASSERT_EQ(copied.count, alone.count);
    for (std::size_t i = 0; i < alone.count; ++i)
        EXPECT_TRUE(is_near(copied.position[i], alone.position[i].as<double>(), 1e-5));

    const TempFolder folder;
    folder.write("m.obj", cube_obj);
    const World world = load_scene(folder.write("shot.yaml", scene + copy)).world;
    EXPECT_EQ(world.collider_entries[0].body.meshes(), world.collider_entries[1].body.meshes());
}

}  // namespace
}  // namespace mote::test
