// Attributes that a scene adds, or that a point cache brings.

#include "io/files/input_file.hpp"
#include "io/points/frame_conversion.hpp"
#include "io/points/point_file.hpp"
#include "io/vdb/vdb_contents.hpp"
#include "shot/scene/scene.hpp"
#include "sim/simulation.hpp"
#include "tests/support/support.hpp"

namespace mote::test {
namespace {

std::vector<double> custom_values(const AttributeTable& table, std::string_view name, std::size_t component = 0) {
    const auto column = std::ranges::find(table.columns, name, &Column::name);
    std::vector<double> values(column == table.columns.end() ? 0 : table.count);
    for (std::size_t row = 0; row < values.size(); ++row) values[row] = column->components.at(component).at(row);
    return values;
}

TEST(CustomAttributes, AreDrawnAtBirthEachFromItsOwnStream) {
    const auto frame_with = [](const std::string& attributes) {
        return last_frame(clock(1) + "emitters: {a: {burst: 4000, attributes: {" + attributes + "}}, b: {burst: 1}}");
    };
    const Frame frame = frame_with("other: {min: 2, max: 4}, heat: {min: 2, max: 4}, home: [1, 2, 3]");
    const std::vector<double> heat = custom_values(frame, "heat");
    ASSERT_EQ(heat.size(), 4001U);
    EXPECT_NEAR(mean(4000, [&](std::size_t i) { return heat[i]; }), 3, 0.04);
    EXPECT_NEAR(mean(4000, [&](std::size_t i) { return square(heat[i] - 3); }), 1.0 / 3, 0.02);
    EXPECT_EQ(heat.back(), 0);
    EXPECT_EQ(custom_values(frame, "home", 2).front(), 3);
    EXPECT_EQ(frame.columns.back().name, "other");
    EXPECT_NE(custom_values(frame, "other"), heat);
    EXPECT_EQ(custom_values(frame_with("heat: {min: 2, max: 4}"), "heat"), heat);

    const Frame keyed = last_frame(clock(24) + "emitters: {a: {rate: 2, attributes: {born: {keys: {0: 0, 1: 8}}}}}");
    EXPECT_EQ(custom_values(keyed, "born"), (std::vector<double>{2, 6}));
}

TEST(CustomAttributes, ReachEveryFormatWithThoseOfAnEmittersCache) {
    const TempFolder folder;
    folder.write("seeds.csv", "x,y,z,wetness,part,name\n0,0,0,0.25,16777217,a\n1,0,0,0.75,2,b\n");
    std::string scene = clock(0) + R"(emitters:
  a: {shape: {type: points, file: seeds.csv}, attributes: {home: [1, 2, 3]}}
  b: {burst: 1, position: [2, 0, 0], attributes: {wetness: 5}}
outputs:
  some: {type: points, path: some.ply, attributes: [wetness, Radius]}
)";
    std::vector<std::string_view> extensions = point_extensions();
    std::erase(extensions, ".usdc");  // It is the .usda, converted by a program that need not be installed.
    for (const std::string_view extension : extensions)
        scene += fmt::format("  {0}: {{type: points, path: p.{0}}}\n", extension.substr(1));
    run_scene(folder, scene);
    for (const std::string_view extension : extensions) {
        const PointTable table = read_points(folder.path() / fmt::format("out/p{}", extension));
        EXPECT_EQ(custom_values(table, "wetness"), (std::vector{0.25, 0.75, 5.0})) << extension;
        EXPECT_EQ(custom_values(table, "part"), (std::vector<double>{16777217, 2, 0})) << extension;
        EXPECT_EQ(custom_values(table, "home", 1), (std::vector<double>{2, 2, 0})) << extension;
        EXPECT_EQ(custom_values(frame_of(table, AttributeSet::all()), "wetness").size(), 3U) << extension;
    }
    EXPECT_EQ(read_points(folder.path() / "out/some.ply").columns.size(), 3U);
}

TEST(CustomAttributes, OfACacheNeverPoseAsStandardOnes) {
    const TempFolder folder;
    folder.write("seeds.csv", "x,y,z,radius,nx,ny,nz\n0,0,0,-1,nan,1,0\n");
    run_scene(folder, clock(0) + R"(emitters: {a: {shape: {type: points, file: seeds.csv}, radius: 0.5}}
outputs: {points: {path: p.csv, attributes: [radius, normal]}})");
    EXPECT_EQ(read_file(folder.path() / "out/p.csv"), "x,y,z,radius,nx,ny,nz\n0,0,0,0.5,0,1,0\n");
}

TEST(CustomAttributes, ABadOneIsLocated) {
    for (const auto& [attributes, message] :
         FileMap{{"{radius: 1}", "shot.yaml:1:39: 'attributes' in emitter 'a' cannot add 'radius'"},
                 {"{vx: 1}", "cannot add 'vx'"},
                 {"{home_0: 1}", "a part of a vector"},
                 {"{'my heat': 1}", "a name is a letter and then"},
                 {"{heat: warm}", "'attributes.heat' in emitter 'a' must be a number"},
                 {"[heat]", "a map from names to values"},
                 {"{heat: 1}}, b: {attributes: {heat: [1, 2, 3]}", "makes 'heat' a vector, but emitter 'a' does not"}})
        EXPECT_TRUE(
            contains(scene_errors(fmt::format("emitters: {{a: {{burst: 1, attributes: {}}}}}", attributes)), message));
    EXPECT_TRUE(contains(scene_errors("emitters: {a: {burst: 1, attributes: {heat: 1}}}\n"
                                      "outputs: {points: {path: p.#.ply, attributes: [haet]}}"),
                         "did you mean 'heat'?"));
}

TEST(CustomAttributes, ReachMeshesClothAndVolumes) {
    const TempFolder folder;
    run_scene(folder, clock(0) + R"(emitters:
  left: {burst: 1, radius: 0.3, position: [-0.25, 0, 0], attributes: {heat: 2, home: [1, 2, 3], density: 7}}
  right: {burst: 1, radius: 0.3, position: [0.25, 0, 0], attributes: {heat: 4, home: [1, 2, 3]}}
  cloth: {shape: {type: grid, count: [3, 3]}, position: [0, 9, 0], springs: {stiffness: 1}, attributes: {heat: 5}}
outputs:
  mesh: {path: blob.ply, voxel_size: 0.05, emitters: [left, right]}
  cloth: {type: mesh, path: cloth.ply}
  volume: {path: v.vdb, voxel_size: 0.05, grids: [attributes, density], emitters: [left, right]})");
    const auto column = [](const PointTable& table, std::string_view name) {
        return *std::ranges::find(table.columns, name, &Column::name);
    };
    const PointTable blob = read_points(folder.path() / "out/blob.ply");
    ASSERT_GT(blob.count, 500U);
    for (std::size_t i = 0; i < blob.count; ++i) {
        const double x = column(blob, "position").components[0].at(i);
        const double heat = column(blob, "heat").components[0].at(i);
        if (std::abs(x) > 0.4) {
            EXPECT_NEAR(heat, x < 0 ? 2 : 4, 1e-5);
        } else if (std::abs(x) < 1e-4) {
            EXPECT_NEAR(heat, 3, 1e-2);
        }
        EXPECT_NEAR(column(blob, "home").components[2].at(i), 3, 1e-5);
    }
    const PointTable cloth = read_points(folder.path() / "out/cloth.ply");
    ASSERT_EQ(cloth.count, 9U);
    EXPECT_EQ(column(cloth, "heat").components[0].at(8), 5);

    std::vector<std::string> names;
    for (const auto& grid : read_vdb_contents(folder.path() / "out/v.vdb").grids) names.push_back(grid->name);
    std::ranges::sort(names);
    EXPECT_EQ(names, (std::vector<std::string>{"density", "density_attribute", "heat", "home"}));
    const Frame pushed = last_frame(
        clock(1) + fmt::format("emitters: {{a: {{burst: 1}}}}\nforces: {{field: {{file: '{}/out/v.vdb', grid: home}}}}",
                               folder.path().string()));
    EXPECT_TRUE(is_near(pushed.velocity[0] * 24.0F, {1, 2, 3}, 1e-4));
}

TEST(StreamedFrames, GiveTheSameBytesAsWholeOnes) {
    const TempFolder folder;
    const Scene scene = load_scene(folder.write("shot.yaml", clock(6) + gravity + R"(emitters:
  a: {rate: 9000, direction: random, speed: 1, lifetime: {min: 0.1, max: 1}, attributes: {heat: {min: 0, max: 1}}}
  b: {rate: 5000, radius: {min: 1, max: 2}}
  cloth: {shape: {type: grid, count: [20, 20]}, springs: {stiffness: 10}})"));
    Simulation simulation(scene.world);
    for (int frame = 0; frame <= 6; ++frame) simulation.advance();
    AttributeSet attributes = AttributeSet::all();
    attributes.add(Attribute::cloth_vertex);
    for (const char* extension : {".ply", ".bgeo", ".csv", ".prt", ".usda", ".vdb"}) {
        const auto bytes_with = [&](std::size_t window_rows) {
            const Frame frame = simulation.snapshot(attributes, {}, window_rows);
            EXPECT_EQ(frame.position.size(), window_rows > 0 ? window_rows : frame.count);
            StagedFile file(folder.path() / "p");
            write_points(table_of(frame, attributes), extension, file, [](const std::string& /*message*/) {});
            file.commit();
            return read_file(folder.path() / "p");
        };
        for (const std::size_t window_rows : {100, 1000})
            EXPECT_TRUE(bytes_with(window_rows) == bytes_with(0)) << extension;
    }
}

}  // namespace
}  // namespace mote::test
