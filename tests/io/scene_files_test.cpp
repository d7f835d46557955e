#include <cstring>
#include <random>

#include "io/meshes/mesh_file.hpp"
#include "io/scenes/object_selection.hpp"
#include "tests/support/support.hpp"

namespace mote::test {
namespace {

using Use = ObjectSelection::Use;

const std::filesystem::path scene_samples = MOTE_SOURCE_DIR "/tests/io/scenes";

ObjectSelection pick(const char* file, std::string_view object, Use use = Use::mesh) {
    return {open_scene_file(scene_samples / file), object, use};
}

Bounds box_of(const TriangleMesh& mesh) {
    Bounds bounds;
    for (const Vec3& vertex : mesh.vertices) bounds.add(vertex);
    return bounds;
}

Vec3 first_normal(const TriangleMesh& mesh) {
    const auto [a, b, c] = mesh.triangles.at(0);
    return normalized(cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a]));
}

double enclosed(const TriangleMesh& mesh) {
    double sum = 0;
    for (const auto& [a, b, c] : mesh.triangles)
        sum += dot(mesh.vertices[a], cross(mesh.vertices[b], mesh.vertices[c])) / 6;
    return sum;
}

TEST(Alembic, AnglesAndMatricesTurnAlongTheirArcs) {
    const TriangleMesh table = mesh_at(pick("set.abc", "/table"), 0.25);
    EXPECT_NEAR(box_of(table).high.x, 3 * std::numbers::sqrt2 * std::cos(pi / 8), 1e-9);
    EXPECT_TRUE(is_near(first_normal(table), unit_y, 1e-12));
    EXPECT_EQ(table.uvs.size(), 2);
    EXPECT_TRUE(is_near(box_of(mesh_at(pick("set.abc", "copy/"), 0.25)).high,
                        {10 + 3 / std::numbers::sqrt2, 3 / std::numbers::sqrt2, 3}, 1e-9));
}

TEST(Alembic, WhatIsHiddenShowsOnlyIfItIsNamed) {
    EXPECT_EQ(box_of(mesh_at(pick("set.abc", ""), 0)).low.y, -5);
    EXPECT_EQ(box_of(mesh_at(pick("set.abc", "/hidden"), 0)).low.y, -50);
    EXPECT_TRUE(contains(error_of([] { pick("set.abc", "/tabel"); }),
                         "no object '/tabel' (did you mean '/table'?); it has /table/top (mesh), /copy/top"));
    EXPECT_TRUE(contains(error_of([] { pick("set.abc", "/rig"); }), "has no mesh within '/rig'"));
}

TEST(Alembic, FacesThatChangeFollowTheirVelocities) {
    const ObjectSelection sea = pick("set.abc", "/sea");
    EXPECT_TRUE(sea.changes_topology());
    EXPECT_NEAR(vertices_at(sea, 0.3, 0.5).at(0).y, -4.4, 1e-9);
    EXPECT_NEAR(vertices_at(sea, 7, 7).at(0).y, -3, 1e-9);
}

TEST(Usd, ASkinAndABlendShapeDeformInMetresWithYUp) {
    const TriangleMesh arm = mesh_at(pick("rig.usda", "/arm"), 0.5);
    EXPECT_TRUE(is_near(arm.vertices[1], {1 + std::sqrt(0.5), 0, -std::sqrt(0.5)}, 1e-7));
    EXPECT_TRUE(is_near(arm.vertices[2], {0, 0.2, -0.5}, 1e-7));
    EXPECT_EQ(arm.uvs.at(0)[1], (Uv{0.5, 0}));
}

TEST(Usd, AnInstancerCopiesItsPrototypesAndGuidesAreLeftOut) {
    const TriangleMesh rocks = mesh_at(pick("rig.usda", "/rocks"), 0);
    EXPECT_NEAR(enclosed(rocks), 9, 1e-9);
    EXPECT_TRUE(is_near(box_of(rocks).high, {6, 11, 1}, 1e-9));
    EXPECT_EQ(mesh_at(pick("rig.usda", ""), 0).triangles.size(), 25);
    EXPECT_NEAR(enclosed(mesh_at(pick("rig.usda", "/guide"), 0)), 2 * pi / 3 * 1e-6, 1e-8);
    EXPECT_NEAR(enclosed(mesh_at(pick("rig.usda", "/flash"), 0.7)), 4 * pi / 3, 0.04);
}

TEST(Usd, FaultsGiveTheirPlace) {
    const auto fault = [](const std::string& prims) {
        return error_of([&] {
            mesh_at({parse_scene_file(SharedBytes::copy_of("#usda 1.0\n" + prims), "a.usda"), "", Use::mesh}, 0);
        });
    };
    EXPECT_TRUE(contains(fault("def Mesh \"m\" {\n point3f[] points = [(0, zero, 0)]\n}"),
                         "a.usda: line 3: expected a number in place of 'zero'"));
    EXPECT_TRUE(contains(fault("def Mesh \"m\" {\n point3f[] points = [(0, 0"), "a.usda: is truncated"));
    EXPECT_TRUE(contains(fault("def \"a\" { def \"b\" (references = </a>) {} }"), "refers to itself"));
    EXPECT_TRUE(contains(fault("def PointInstancer \"a\" { rel prototypes = </a> }"), "holds itself"));
    EXPECT_TRUE(contains(fault("def Mesh \"m\" { int[] faceVertexCounts = [2000000000] }"),
                         "more corners than the 0 that it lists (object '/m')"));
}

// The morph's spline has level ends, so it is 3u² − 2u³. The second animation would turn the same joint.
TEST(Gltf, ASkinAndAMorphPlayTheFirstAnimation) {
    const TriangleMesh arm = mesh_at(pick("rig.gltf", ""), 0.25);
    EXPECT_TRUE(is_near(arm.vertices[1], {1 + std::cos(pi / 8), std::sin(pi / 8), 0}, 1e-7));
    EXPECT_TRUE(is_near(arm.vertices[2], {0, 1, 4 * 0.15625}, 1e-7));
    const Lens lens = camera_at(pick("rig.gltf", "", Use::camera), 0).lens;
    EXPECT_NEAR(lens.sensor_height / lens.focal_length, 2, 1e-9);
}

TEST(HoudiniMesh, ClosedPolygonsAreTurnedAnticlockwiseAndKeepTheirUvs) {
    const TriangleMesh tiles = read_mesh(scene_samples / "tiles.geo");
    ASSERT_EQ(tiles.triangles.size(), 3);
    EXPECT_TRUE(is_near(first_normal(tiles), unit_y, 1e-12));
    for (std::size_t corner = 0; corner < 3; ++corner)
        EXPECT_EQ(tiles.uvs[0][corner][1], tiles.vertices[tiles.triangles[0][corner]].z);
    std::string packed = read_file(scene_samples / "tiles.geo");
    packed.replace(packed.find("\"Poly\""), 6, "\"PackedDisk\"");
    EXPECT_TRUE(contains(error_of([&] { parse_houdini_mesh(packed, "m"); }),
                         "m: has primitives of the type 'PackedDisk'; unpack"));
}

void read_all_of(const std::string& bytes, const std::string& name) {
    const SceneFilePtr file = parse_scene_file(SharedBytes::copy_of(bytes), name);
    mesh_at({file, "", Use::mesh}, 0.3);
    points_at({file, "", Use::points}, 0.3);
}

TEST(DamagedSceneFiles, AlembicIsRefusedIfCutOrOldOrCircular) {
    const std::string whole = read_file(scene_samples / "set.abc");
    for (std::size_t size = 0; size < whole.size(); size += 7)
        ASSERT_TRUE(contains(error_of([&] { read_all_of(whole.substr(0, size), "a.abc"); }), "truncated")) << size;
    EXPECT_TRUE(contains(error_of([&] { read_all_of("\x89HDF\r\n\x1a\n", "a.abc"); }),
                         "a.abc: is Alembic in the old HDF5 format"));
    const ByteSource source(SharedBytes::copy_of(whole));
    const auto top = source.value<std::uint64_t>(source.value<std::uint64_t>(8) + 24);
    std::string circular = whole;
    std::memcpy(&circular[top + 16], &top, sizeof top);
    EXPECT_TRUE(contains(error_of([&] { read_all_of(circular, "a.abc"); }), "holds itself"));
}

TEST(DamagedSceneFiles, AreReadOrRefusedWhateverByteIsChanged) {
    std::mt19937 random(21);
    for (const char* name : {"set.abc", "rig.usda", "rig.gltf"}) {
        const std::string whole = read_file(scene_samples / name);
        int refused = 0;
        for (int trial = 0; trial < 400; ++trial) {
            std::string damaged = whole;
            damaged[random() % damaged.size()] = static_cast<char>(random());
            refused += error_of([&] { read_all_of(damaged, name); }).empty() ? 0 : 1;
        }
        EXPECT_GT(refused, 40) << name;
    }
}

TEST(Usd, HolesAndInactiveOrInvisibleInstancesAreLeftOut) {
    const TempFolder folder;
    const TriangleMesh mesh = read_mesh(folder.write("m.usda", R"(#usda 1.0
(metersPerUnit = 1)
def PointInstancer "i" (inactiveIds = [4294967296]) {
  point3f[] positions = [(0, 0, 0), (10, 0, 0), (20, 0, 0)]
  int[] protoIndices = [0, 0, 0]
  int64[] ids = [4294967296, 8589934592, 12884901888]
  int64[] invisibleIds = [12884901888]
  rel prototypes = [</i/m>]
  def Mesh "m" {
    point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)]
    int[] faceVertexCounts = [3, 3]
    int[] faceVertexIndices = [0, 1, 2, 1, 3, 2]
    int[] holeIndices = [0]
  }
})"));
    ASSERT_EQ(mesh.triangles.size(), 1U);
    EXPECT_EQ(mesh.vertices[mesh.triangles[0][1]], (Vec3{11, 1, 0}));
}

}  // namespace
}  // namespace mote::test
