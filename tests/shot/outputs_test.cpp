#include <cmath>

#include "core/geometry/mesh/mesh_interior.hpp"
#include "core/math/color.hpp"
#include "io/images/bitmap_file.hpp"
#include "io/meshes/mesh_file.hpp"
#include "io/movies/mp4_reader.hpp"
#include "tests/render/pictures.hpp"

namespace mote::test {
namespace {

TEST(PngOutput, GoesThroughTheAcesView) {
    const TempFolder folder;
    run_scene(folder, camera() + one("radius: 0.3, color: 0.09") + "outputs: {image: {path: i.png, exposure: 1}}");
    EXPECT_NEAR(linear_to_srgb(color_at(read_bitmap(folder.path() / "out/i.png")).y), 0.356, 0.004);
}

TEST(Bitmaps, HalfAFileIsRefusedByName) {
    const TempFolder folder;
    run_scene(folder, camera() + one("radius: 0.3, color: 3") +
                          "outputs: {image: {path: i.png}, linear: {type: image, path: i.exr}}");
    EXPECT_EQ(color_at(read_bitmap(folder.path() / "out/i.exr")), Vec3f::all(3));
    FileMap files = folder.files("out");
    ASSERT_TRUE(files.contains("i.png"));
    files["i.hdr"] = "#?RADIANCE\n\n-Y 9 +X 9\n" + std::string(324, 'x');
    files["i.jpg"] = "\xff\xd8\xff\xe0" + std::string(40, 'x');
    for (const auto& [name, bytes] : files)
        EXPECT_TRUE(contains(
            scene_errors("looks: {billboards: {texture: " + name + "}}", {{name, bytes.substr(0, bytes.size() / 2)}}),
            name + ": is "));
}

TEST(MeshOutput, IsTheClosedSurface) {
    const TempFolder folder;
    run_scene(
        folder,
        clock(0) + one("radius: 0.5") +
            "outputs: {mesh: {path: m.obj, voxel_size: 0.03}, other: {type: mesh, path: m.ply, voxel_size: 0.03}}");
    for (const char* name : {"out/m.obj", "out/m.ply"}) {
        const TriangleMesh mesh = read_mesh(folder.path() / name);
        double volume = 0;
        for (const auto& [a, b, c] : mesh.triangles)
            volume += dot(mesh.vertices[a], cross(mesh.vertices[b], mesh.vertices[c])) / 6;
        EXPECT_NEAR(volume, pi / 6, 2e-3);
        EXPECT_EQ(MeshInterior(mesh).open_edges(), 0);
        for (const Vec3& vertex : mesh.vertices) ASSERT_NEAR(length(vertex), 0.5, 1e-4);
    }
}

TEST(MovieOutput, IsOneFileUnderAnyName) {
    const TempFolder folder;
    run_scene(folder, clock(3) + "camera: {position: [0, 0, 5], resolution: [33, 21]}\n" + one("radius: 1") +
                          "outputs: {movie: {path: '-a b; $(c):.mp4'}}");
    const FileMap files = folder.files("out");
    ASSERT_EQ(files.size(), 1);
    EXPECT_EQ(files.at("-a b; $(c):.mp4").substr(4, 4), "ftyp");
    EXPECT_EQ(read_movie_info(folder.path() / "out/-a b; $(c):.mp4").frames, 4U);
}

/// A square metre in two UV islands, which are swapped: x from 0 to ½ lies in the right half.
const std::string canvas_obj =
    "v 0 0 0\nv .5 0 0\nv .5 0 -1\nv 0 0 -1\nv 1 0 0\nv 1 0 -1\nvt .5 0\nvt 1 0\nvt 1 1\nvt .5 1\nvt 0 0\nvt 0 1\nf "
    "1/1 2/2 3/3 4/4\nf 2/5 5/1 6/4 3/6\n";

Bitmap painted(const std::string& emitter, const std::string& collider, const std::string& brush,
               const std::string& output = "") {
    const TempFolder folder;
    folder.write("c.obj", canvas_obj);
    run_scene(folder,
              clock(12, 3) + gravity + one("color: [1, 0, 0], " + emitter) +
                  "colliders: {c: {shape: {type: mesh, file: c.obj}, restitution: 0, " + collider + "}}\n" +
                  "outputs: {paint: {path: 't.##.exr', collider: c, resolution: [200, 200], brush: {radius: 0.05, " +
                  brush + "}, " + output + "}}");
    return read_bitmap(folder.path() / "out/t.12.exr");
}

TEST(PaintOutput, OneStrokeIsEvenAndCrossesASeam) {
    const std::array<std::pair<std::string, std::string>, 2> ways{
        {{"velocity: [1, 0, 0]", ""}, {"velocity: [0, 0, 0]", "position: {keys: {0: [0, 0, 0], 1: [-1, 0, 0]}}"}}};
    for (const auto& [emitter, collider] : ways) {
        const Bitmap paint = painted("position: [0.2, 0, -0.75], " + emitter, collider, "opacity: 0.5");
        EXPECT_NEAR(mean_around(paint, 3, 100, 100, 100), 0.5 * (0.05 + pi * 0.0025), 3e-4);
        for (const int x : {0, 20, 40, 141, 170, 199})
            EXPECT_TRUE(is_near(color_at(paint, x, 50), {0.5, 0, 0}, 1e-3)) << x;
        EXPECT_EQ(paint.at(100, 50)[3], 0);
    }
}

TEST(PaintOutput, CopiesPaintAsTheirEmitter) {
    const std::string drop = "position: [0.2025, 0.1, -0.7475], multiply: 2";
    EXPECT_NEAR(painted(drop, "response: kill", "hardness: 1", "emitters: [a]").at(140, 50)[3], 0.75, 1e-3);
}

TEST(PaintOutput, ASoftDabFades) {
    const Bitmap paint = painted("position: [0.2025, 0.1, -0.7475]", "response: kill", "hardness: 0");
    EXPECT_NEAR(paint.at(140, 50)[3], 1, 1e-3);
    EXPECT_NEAR(paint.at(145, 50)[3], 0.57, 0.02);
    EXPECT_EQ(paint.at(151, 50)[3], 0);
}

TEST(Outputs, WhatCannotWorkIsRefused) {
    const std::string colliders = "colliders: {bare: {shape: {type: mesh, file: cube.obj}}, ball: {shape: sphere}}\n";
    for (const auto& [output, message] :
         FileMap{{"paint: {path: a.exr, collider: bare, brush: {radius: 1}}", "has no UVs"},
                 {"paint: {path: a.exr, collider: ball, brush: {radius: 1}}", "not a mesh"},
                 {"paint: {path: a.exr, collider: bar, brush: {radius: 1}}", "did you mean 'bare'"},
                 {"image: {path: a.png, layers: [depth]}", "only applies to an .exr"},
                 {"movie: {path: 'a.##.mp4'}", "cannot hold a frame number"}})
        EXPECT_TRUE(contains(
            scene_errors(fmt::format("{}{}outputs: {{{}}}", camera(), colliders, output), {{"cube.obj", cube_obj}}),
            message));
}

TEST(MeshOutput, SmoothingIronsOutRipplesAndTheLookDrawsTheSameMesh) {
    const std::string slab =
        clock(0) + "emitters: {a: {shape: {type: box, size: [0.4, 0.4, 0.2]}, fill: {spacing: 0.02, jitter: 0.3}}}\n";
    const auto roughness = [&](int passes) {
        const TempFolder folder;
        run_scene(folder,
                  slab + fmt::format("outputs: {{mesh: {{path: m.obj, voxel_size: 0.01, support: 4, smoothing: {}}}}}",
                                     passes));
        std::vector<Vec3> face = read_mesh(folder.path() / "out/m.obj").vertices;
        std::erase_if(face, [](const Vec3& vertex) {
            return vertex.z < 0.1 || max(std::abs(vertex.x), std::abs(vertex.y)) > 0.15;
        });
        const double level = mean(face.size(), [&](std::size_t i) { return face[i].z; });
        return std::pair(level, std::sqrt(mean(face.size(), [&](std::size_t i) { return square(face[i].z - level); })));
    };
    const auto [level, rough] = roughness(0);
    const auto [smooth_level, smooth] = roughness(100);
    EXPECT_NEAR(smooth_level, level, 2e-4);
    EXPECT_LT(smooth, 0.8 * rough);
    const Image image = picture(slab +
                                "camera: {position: [0, 0, 5], resolution: [32, 32]}\nlights: {sun: {}}\n"
                                "looks: {surface: {voxel_size: 0.01, support: 4, smoothing: 100}}");
    EXPECT_NEAR(image.depth[image.index_of(16, 16)], 5 - level, 4 * smooth);
}

TEST(Smoothing, KeepsTheVolumeOfDropsAndTheWidthOfThreadsAndStillRemovesRipples) {
    const auto mesh_of = [](const std::string& emitters, int passes) {
        const TempFolder folder;
        run_scene(
            folder,
            fmt::format("{}emitters: {{{}}}\noutputs: {{mesh: {{path: m.obj, voxel_size: 0.025, smoothing: {}}}}}",
                        clock(0), emitters, passes));
        return read_mesh(folder.path() / "out/m.obj");
    };
    const auto volume_of = [](const TriangleMesh& mesh) {
        double volume = 0;
        for (const auto& [a, b, c] : mesh.triangles)
            volume += dot(mesh.vertices[a], cross(mesh.vertices[b], mesh.vertices[c])) / 6;
        return volume;
    };
    for (const double radius : {0.018, 0.05, 0.2}) {
        const std::string drop = fmt::format("a: {{burst: 1, position: [0.011, 0.007, 0.003], radius: {}}}", radius);
        for (const int passes : {5, 50, 1000})
            EXPECT_NEAR(volume_of(mesh_of(drop, passes)) / volume_of(mesh_of(drop, 0)), 1, 0.02)
                << radius << ' ' << passes;
    }

    const TriangleMesh ball = mesh_of("a: {burst: 1, radius: 0.05}", 200);
    ASSERT_FALSE(ball.vertices.empty());
    for (const Vec3& vertex : ball.vertices) EXPECT_NEAR(length(vertex), 0.05, 0.002);

    // A thread hangs from a slab whose top is rippled by its particles.
    const std::string slab = R"(a: {shape: {type: box, size: [1.2, 0.2, 1.2]}, fill: {spacing: 0.1}},
        b: {shape: {type: line, from: [0, 0, 0], to: [0, -1, 0], count: 40}, radius: 0.022})";
    const auto measure = [&](int passes) {
        std::vector<double> widths;
        std::vector<double> heights;
        for (const Vec3& vertex : mesh_of(slab, passes).vertices) {
            const double off_axis = std::hypot(vertex.x, vertex.z);
            if (vertex.y < -0.4 && vertex.y > -0.7) widths.push_back(off_axis);
            if (vertex.y > 0.05 && off_axis < 0.2) heights.push_back(vertex.y);
        }
        return std::pair(mean(widths.size(), [&](std::size_t i) { return widths[i]; }),
                         std::ranges::max(heights) - std::ranges::min(heights));
    };
    const auto [width, ripple] = measure(0);
    const auto [smooth_width, smooth_ripple] = measure(200);
    EXPECT_NEAR(smooth_width / width, 1, 0.1);
    EXPECT_LT(smooth_ripple, 0.3 * ripple);
}

}  // namespace
}  // namespace mote::test
