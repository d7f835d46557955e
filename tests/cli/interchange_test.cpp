#include <fstream>

#include "io/meshes/mesh_file.hpp"
#include "io/points/point_file.hpp"
#include "io/scenes/object_selection.hpp"
#include "tests/cli/batch_fixture.hpp"

namespace mote::test {
namespace {

class Interchange : public BatchFixture {
protected:
    Interchange() {
        folder.write("spray.yaml", R"(version: 1
time: {fps: 25, frames: [1001, 1006]}
emitters:
  a: {rate: 400, start: 0.03, direction: random, speed: 2, radius: 0.05, orientation: random, tumble: 90, attributes: {heat: {min: 0, max: 1}}}
camera: {position: [0, 0, 3], resolution: [40, 30]}
looks:
  chips: {type: instances, meshes: [cube.obj], material: {emission: 1}, where: id != 3}
outputs:
  ply: {type: points, path: "p.####.ply"}
  abc: {type: points, path: p.abc}
  sc: {type: points, path: "p.####.bgeo.sc"}
  skin: {type: mesh, path: "m.####.ply", voxel_size: 0.03}
  skin_abc: {type: mesh, path: m.abc, voxel_size: 0.03}
  skin_usd: {type: mesh, path: "m.####.usda", voxel_size: 0.03}
  instances: {path: "i.####.usda", look: chips}
  image: {path: "i.####.exr"}
)");
    }

    int diff(const char* a, const char* b) const { return mote({"diff", a, b}).status; }
    ObjectSelection whole(const char* file, ObjectSelection::Use use) const {
        return {open_scene_file(folder.path() / file), "", use};
    }
};

TEST_F(Interchange, NewCachesHoldAllThatAPlyDoes) {
    run({"spray.yaml", "-o", "a"});
    for (const char* cache : {"a/p.abc", "a/p.####.bgeo.sc"}) EXPECT_EQ(diff("a/p.####.ply", cache), 0) << cache;
    for (const char* mesh : {"a/m.abc", "a/m.####.usda"}) EXPECT_EQ(diff("a/m.####.ply", mesh), 0) << mesh;
    ASSERT_EQ(mote({"convert", "a/p.####.ply", "again.abc"}).status, 0);
    EXPECT_EQ(diff("a/p.abc", "again.abc"), 0);
    const nlohmann::json info = nlohmann::json::parse(mote({"info", "--json", "a/p.abc"}).printed);
    EXPECT_EQ(info["first_frame"], 1001);
    EXPECT_EQ(info["fps"], 25);
    EXPECT_EQ(info["objects"][1]["path"], "/particles/particlesShape");

    run({"spray.yaml", "-o", "b", "--set", "emitters.a.speed={keys: {0: 2, 0.16: 2, 0.2: 3}}"});
    const CommandResult changed = mote({"diff", "a/p.abc", "b/p.abc"});
    EXPECT_EQ(changed.status, 1);
    EXPECT_TRUE(contains(changed.printed, "1006"));
}

TEST_F(Interchange, AnAlembicRendersAsTheRunDid) {
    run({"spray.yaml", "-o", "a"});
    run({"spray.yaml", "-o", "b", "--from", "a/p.abc"}, "render");
    for (const auto& [name, bytes] : folder.files("b")) EXPECT_TRUE(bytes == folder.files("a").at(name)) << name;
    EXPECT_TRUE(contains(expect_failure({"render", "spray.yaml", "--from", "a/p.abc", "--time-offset", "0.08"}),
                         "has frames 999-1004, but not 1005-1006"));
}

TEST_F(Interchange, AnAlembicIsTheSameFromAFarmAndIsNotReplacedByAPart) {
    run({"spray.yaml", "-o", "a", "--only", "abc", "--threads", "1"});
    for (const char* frames : {"1004-1006", "1001-1003"})
        run({"spray.yaml", "-o", "b", "--only", "abc", "--resume", "--defer-movies", "--frames", frames});
    EXPECT_FALSE(fs::exists(folder.path() / "b/p.abc"));
    EXPECT_EQ(run({"spray.yaml", "-o", "b", "--only", "abc", "--resume"})["particle_steps"], 0);
    EXPECT_TRUE(folder.files("a") == folder.files("b"));

    run({"spray.yaml", "-o", "b", "--only", "abc", "--frames", "1002,1005"});
    EXPECT_TRUE(folder.files("a").at("p.abc") == folder.files("b").at("p.abc"));
    EXPECT_TRUE(contains(mote({"convert", "b/p.part.abc", "part.####.ply"}).errors, "wrote 2 files"));
    EXPECT_TRUE(
        contains(expect_failure({"run", "spray.yaml", "-o", "b", "--only", "abc", "--set", "time.frames=[1001, 1002]"}),
                 "has 6 frames"));
}

TEST_F(Interchange, AnAlembicIsWrittenOnceAndItsFramesOutlastItsRun) {
    const auto run_caches = [&](const char* out, const std::vector<const char*>& more) {
        return run(joined({"spray.yaml", "-o", out, "--only", "abc", "--only", "skin_abc", "--set",
                           "emitters.a={burst: 20000, start: 0.06, direction: random, speed: 2, radius: 0.02}"},
                          more));
    };
    const auto arrays_in = [&](const char* out) {
        std::vector<fs::path> files;
        for (const auto& file : fs::recursive_directory_iterator(folder.path() / out / ".mote"))
            if (file.path().extension() == ".arrays") files.push_back(file.path());
        return files;
    };
    run_caches("grown", {});
    run_caches("joined", {"--defer-movies"});
    run_caches("joined", {"--resume"});
    EXPECT_TRUE(folder.files("grown") == folder.files("joined"));
    EXPECT_TRUE(arrays_in("grown").empty());

    // The frames of a part of the shot stay, as a killed run's do, and refer to the file into which they were written.
    for (const char* out : {"kept", "damaged"}) {
        run_caches(out, {"--frames", "1002-1006"});
        ASSERT_EQ(arrays_in(out).size(), 2);
        for (const char* file : {"p.abc", "m.abc"}) fs::remove(folder.path() / out / file);
    }
    for (const fs::path& file : arrays_in("damaged"))
        std::fstream(file, std::ios::in | std::ios::out).seekp(static_cast<std::streamoff>(fs::file_size(file) / 2))
            << "damage";
    EXPECT_EQ(run_caches("kept", {"--resume"})["particle_steps"], 0);
    EXPECT_GT(run_caches("damaged", {"--resume"})["particle_steps"], 0);
    for (const char* out : {"kept", "damaged"}) {
        EXPECT_TRUE(folder.files("grown") == folder.files(out)) << out;
        EXPECT_TRUE(arrays_in(out).empty()) << out;
    }
}

TEST_F(Interchange, InstancesAreTheLooksMeshesOnItsParticles) {
    run({"spray.yaml", "-o", "a"});
    const PointTable particles = read_points(folder.path() / "a/p.1006.ply");
    const TriangleMesh cube = read_mesh(folder.path() / "cube.obj");
    const TriangleMesh all = mesh_at(whole("a/i.1006.usda", ObjectSelection::Use::mesh), 1006 / 25.0);
    ASSERT_EQ(all.vertices.size(), (particles.count - 1) * cube.vertices.size());
    const Column* const orient = particles.find_custom("orient", 4);
    const Quaternion turn{orient->vector_at(0), orient->components[3].at(0)};
    EXPECT_TRUE(is_near(all.vertices[0],
                        particles.find("position")->vector_at(0) + turn.rotate(cube.vertices[0] * 0.05), 1e-6));
}

TEST_F(Interchange, ConvertSaysWhatAnAnimatedFileNeeds) {
    fs::copy(MOTE_SOURCE_DIR "/tests/io/scenes/set.abc", folder.path());
    EXPECT_TRUE(contains(expect_failure({"convert", "set.abc", "one.obj"}), "holds frames 0-2, so one.obj needs ####"));
    ASSERT_EQ(mote({"convert", "set.abc", "s.#.obj", "--object", "/sea", "--fps", "4"}).status, 0);
    EXPECT_EQ(read_mesh(folder.path() / "s.3.obj").vertices[0].y, -3.5);
    EXPECT_TRUE(contains(expect_failure({"convert", "s.0.obj", "set.abc"}), "pass --overwrite"));
}

TEST_F(Interchange, BinaryUsdNeedsUsdcat) {
    folder.write("set.usdc", "PXR-USDC");
    const auto without_path = [] { setenv("PATH", "/nowhere", 1); };
    EXPECT_TRUE(contains(mote({"info", "set.usdc"}, without_path).errors,
                         "set.usdc: binary or composed USD needs the program usdcat on the PATH"));
    EXPECT_TRUE(
        contains(mote({"check", "spray.yaml", "--set", "outputs.sc.path=p.#.usdc"}, without_path).errors, "usdcat"));
}

class Converting : public CliFixture {};

TEST_F(Converting, KeepsNegativeIdsThroughAlembic) {
    folder.write("a.csv", "x,y,z,id\n0,0,0,-5\n1,0,0,3\n");
    ASSERT_EQ(mote({"convert", "a.csv", "a.abc"}).status, 0);
    ASSERT_EQ(mote({"convert", "a.abc", "b.csv"}).status, 0);
    EXPECT_EQ(mote({"diff", "a.csv", "b.csv"}).status, 0);
}

TEST_F(Converting, ReadsAGltfPointCloud) {
    folder.write("p.bin", std::string(24, '\0'));
    folder.write("p.gltf", R"({"asset": {"version": "2.0"}, "buffers": [{"byteLength": 24, "uri": "p.bin"}],
        "bufferViews": [{"buffer": 0, "byteLength": 24}], "nodes": [{"mesh": 0, "translation": [1, 2, 3]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 2, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 0}]}]})");
    ASSERT_EQ(mote({"convert", "p.gltf", "p.csv"}).status, 0);
    EXPECT_EQ(read_file(folder.path() / "p.csv"), "x,y,z\n1,2,3\n1,2,3\n");
}

}  // namespace
}  // namespace mote::test
