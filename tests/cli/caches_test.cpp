// info, convert and render, run as a user would.

#include <nlohmann/json.hpp>

#include "io/images/bitmap_file.hpp"
#include "io/points/point_file.hpp"
#include "tests/cli/cli_fixture.hpp"

namespace mote::test {
namespace {

const std::string cached_shot = R"(time: {frames: [9, 11]}
emitters:
  rain: {shape: sphere, rate: 3000, direction: random, speed: 3, radius: 0.03, lifetime: 1, angle: {min: 0, max: 90}, color: {min: 0, max: 1}}
  drip: {position: [0, 0, 1], rate: 100, speed: 2, radius: 0.1}
camera: {position: [0, 0, 5], resolution: [64, 48]}
render: {samples: 2}
lights: {sun: {}}
looks: {points: {blend: over}, surface: {emitters: [drip]}, billboards: {texture: smoke}}
outputs:
  cache: {type: points, path: "p.####.ply"}
  image: {path: "i.####.exr", layers: [motion]}
  volume: {path: "v.####.vdb", voxel_size: 0.05, emitters: [drip]}
  mesh: {path: "m.####.ply", voxel_size: 0.05}
)";

class Caches : public CliFixture {
protected:
    Caches() {
        folder.write("shot.yaml", cached_shot);
        EXPECT_EQ(mote({"run", "shot.yaml", "-o", "live"}).status, 0);
    }

    nlohmann::json info(const char* path) const {
        return nlohmann::json::parse(mote({"info", path, "--json"}).printed);
    }
};

TEST_F(Caches, RenderAsTheLiveRunInEveryFormat) {
    FileMap expected = folder.files("live");
    std::erase_if(expected, [](const auto& file) { return file.first.starts_with("p."); });
    ASSERT_EQ(expected.size(), 9U);
    const Bitmap image = read_bitmap(folder.path() / "live/i.0011.exr");
    EXPECT_GT(mean(image.pixels.size(), [&](std::size_t i) { return image.pixels[i][0] > 0.01F ? 1.0 : 0.0; }), 0.05);
    for (const std::string_view extension : point_extensions()) {
        if (extension == ".usdc") continue;  // It needs OpenUSD, with which scripts/check-handoff tries it.
        const std::string cache = fmt::format("my #1/c_$F4{}", extension);
        std::filesystem::create_directory(folder.path() / "my #1");
        ASSERT_EQ(mote({"convert", "live/p.%04d.ply", cache.c_str()}).status, 0);
        const CommandResult again = mote({"render", "shot.yaml", "--from", cache.c_str(), "-o", "again"});
        EXPECT_EQ(again.errors.find("warning"), std::string::npos) << again.errors;
        EXPECT_TRUE(folder.files("again") == expected) << extension;
        std::filesystem::remove_all(folder.path() / "again");
    }
    EXPECT_FALSE(std::filesystem::exists(folder.path() / "my #1/.mote"));
    EXPECT_TRUE(contains(folder.files("my #1").at("c.usda"),
                         "assetPaths = [@./c_0009.usda@, @./c_0010.usda@, @./c_0011.usda@]"));
}

TEST_F(Caches, FindTheirEmittersByName) {
    ASSERT_EQ(
        mote({"render", "shot.yaml", "--from", "live/p.####.ply", "-o", "again", "--set", "emitters.rain=null"}).status,
        0);
    EXPECT_TRUE(folder.files("again").at("v.0011.vdb") == folder.files("live").at("v.0011.vdb"));
}

TEST_F(Caches, OfOtherToolsRenderWithDefaultsOrFlags) {
    folder.write("scan.csv", "x,y,z\n0,0,0\n");
    folder.write("look.yaml", "time: {frames: [1, 1]}\noutputs: {mesh: {path: m.obj, voxel_size: 0.002}}");
    const CommandResult plain = mote({"render", "look.yaml", "--from", "scan.csv", "-o", "."});
    EXPECT_TRUE(contains(plain.errors, "scan.csv: has no radii, so all are 0.01"));
    EXPECT_NEAR(info("m.obj")["area"], 4 * pi * 1e-4, 3e-5);
    EXPECT_EQ(mote({"render", "look.yaml", "--from", "scan.csv", "-o", ".", "--radius", "0.02", "--color", "1,0.5,0",
                    "--set", "outputs.mesh.path=m.ply"})
                  .errors.find("warning"),
              std::string::npos);
    EXPECT_NEAR(info("m.ply")["area"], 16 * pi * 1e-4, 3e-5);
    EXPECT_EQ(read_points(folder.path() / "m.ply").find("color")->components[1].at(0), 0.5);
}

TEST_F(Caches, ThatCannotBeRenderedAreRefusedBeforeAnythingIsWritten) {
    const auto expect_failure = [&](const std::vector<const char*>& flags) {
        const CommandResult finished = mote(joined({"render", "shot.yaml"}, flags));
        EXPECT_EQ(finished.status, 2);
        EXPECT_TRUE(folder.files(".").count("out/shot/i.0009.exr") == 0);
        return finished.errors;
    };
    folder.write("nan.csv", "x,y,z,id,emitter\n0,0,0,4,0\n0,nan,0,5,0\n");
    folder.write("bare.csv", "x,y,z\n0,0,0\n");
    EXPECT_TRUE(contains(expect_failure({"--from", "nan.csv"}), "nan.csv: the position of point 1 (id 5) is nan"));
    EXPECT_TRUE(contains(expect_failure({"--from", "bare.csv"}), "has no 'emitter' attribute"));
    EXPECT_TRUE(contains(expect_failure({"--from", "live/p.####.ply", "--only", "cache"}), "--only cache"));
    EXPECT_TRUE(contains(expect_failure({"--from", "live/m.####.ply", "-o", "live"}), "would overwrite the input"));
    std::filesystem::remove(folder.path() / "live/p.0010.ply");
    EXPECT_TRUE(contains(expect_failure({"--from", "live/p.####.ply"}), "has frames 9, 11, but not 10"));
}

TEST_F(Caches, HaveOneUsdStageWhateverFramesAreRun) {
    for (const char* frames : {"9-11", "10"})
        ASSERT_EQ(mote({"run", "shot.yaml", "--only", "cache", "--set", "outputs.cache.path=u/p.####.usda", "-o",
                        frames, "--frames", frames})
                      .status,
                  0);
    const std::string stage = folder.files("10").at("u/p.usda");
    EXPECT_EQ(stage, folder.files("9-11").at("u/p.usda"));
    EXPECT_TRUE(contains(stage, "timeCodesPerSecond = 24"));
    EXPECT_TRUE(contains(stage, "color3f[] primvars:displayColor (\n        interpolation = \"vertex\""));
    EXPECT_TRUE(
        contains(scene_errors("outputs: {a: {type: points, path: p.####.usda}, b: {type: points, path: p_####.usda}}"),
                 "shares the name of a USD stage with output 'a'"));
}

TEST_F(Caches, AreNotConvertedOntoThemselvesOrByHalves) {
    EXPECT_TRUE(
        contains(mote({"convert", "live/p.0010.ply", "live/../live/p.0010.ply"}).errors, "would overwrite the input"));
    EXPECT_TRUE(contains(mote({"convert", "live/p.####.ply", "one.csv"}).errors, "one.csv needs ####"));
    EXPECT_TRUE(contains(mote({"convert", "live/p.0010.ply", "p.xyz9"}).errors, "must end in .ply, .bgeo"));
    EXPECT_TRUE(contains(mote({"convert", "live/v.0010.vdb", "p.csv"}).errors, "no points in it"));
    folder.write("cut.ply", folder.files("live").at("p.0011.ply").substr(0, 2000));
    const CommandResult cut = mote({"convert", "cut.ply", "p.csv"});
    EXPECT_EQ(cut.status, 2);
    EXPECT_TRUE(contains(cut.errors, "cut.ply: is truncated"));
    EXPECT_FALSE(std::filesystem::exists(folder.path() / "p.csv"));
}

TEST_F(Caches, AndAllElseAreDescribed) {
    using nlohmann::json;
    folder.write("two.txt", "x,y,z,heat\n0.1,2,3,7\n-4,5,6,8\n");
    EXPECT_EQ(info("two.txt"),
              json::parse(R"({"kind": "points", "format": "CSV", "count": 2, "attributes": ["position", "heat"],
        "types": {"position": "float32[3]", "heat": "int32"}, "bounds": {"min": [-4, 2, 3], "max": [0.1, 5, 6]}})"));
    EXPECT_TRUE(contains(mote({"info", "two.txt"}).printed, "count: 2\nattributes:\n  position: float32[3]\n"));
    EXPECT_EQ(info("live/p.0009.ply")["bounds"], json());
    folder.write("cube.obj", cube_obj);
    EXPECT_EQ(info("cube.obj")["area"], 6);
    EXPECT_EQ(info("live/m.0011.ply")["open_edges"], 0);
    EXPECT_EQ(info("live/m.0009.ply")["kind"], "mesh");
    EXPECT_EQ(info("live/v.0011.vdb")["grids"][0]["class"], "level set");
    EXPECT_EQ(info("live/i.0011.exr")["channels"], json({"A", "B", "G", "R", "forward.u", "forward.v"}));
    EXPECT_EQ(info("shot.yaml")["outputs"]["image"], "i.####.exr");
    std::filesystem::remove(folder.path() / "live/p.0010.ply");
    const json sequence = info("live/p.####.ply");
    EXPECT_EQ(sequence["missing_frames"], json::array({10}));
    EXPECT_EQ(sequence["counts"], json({0, 258}));
    EXPECT_EQ(mote({"info", "live/p.#####.ply"}).status, 2);
}

}  // namespace
}  // namespace mote::test
