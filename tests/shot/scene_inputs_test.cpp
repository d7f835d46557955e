#include "io/files/input_file.hpp"
#include "tests/support/continuum.hpp"

namespace mote::test {
namespace {

FileMap studio_files() {
    FileMap files;
    for (const char* name : {"set.abc", "rig.usda"})
        files[name] = read_file(std::filesystem::path(MOTE_SOURCE_DIR "/tests/io/scenes") / name);
    return files;
}

std::string part_of_set(std::string_view object, std::string_view more = "") {
    return fmt::format("{{type: mesh, file: set.abc, object: {}{}}}", object, more);
}

TEST(SceneInputs, ARigidColliderCarriesAStuckParticleAlongItsArc) {
    const Frame frame = last_frame(clock(1, 4, 2) +
                                       "emitters: {a: {burst: 1, position: [1, 0.001, 0], velocity: [0, -10, "
                                       "0]}}\ncolliders: {c: {response: stick, shape: " +
                                       part_of_set("/table") + "}}",
                                   studio_files());
    const double half = std::sqrt(0.5);
    EXPECT_TRUE(is_near(frame.position[0], {half, 0, -half}, 1e-3));
    EXPECT_TRUE(is_near(frame.velocity[0], Vec3{-half, 0, -half} * (pi / 2), 0.025));
}

TEST(SceneInputs, FrameFIsAtFOverFpsPlusTheOffset) {
    const auto height = [](std::string_view time, std::string_view more) {
        return last_frame(
                   fmt::format("time: {}\nemitters: {{a: {{burst: 1, shape: {}}}}}", time, part_of_set("/sea", more)),
                   studio_files())
            .position[0]
            .y;
    };
    EXPECT_NEAR(height("{fps: 10, frames: [4, 4]}", ""), -4.2, 1e-6);
    EXPECT_NEAR(height("{fps: 10, frames: [1004, 1004]}", ", time_offset: -1000f"), -4.2, 1e-5);
}

TEST(SceneInputs, AMeshWhoseFacesChangeLiftsAndHoldsParticles) {
    for (const char* response : {"bounce", "stick"}) {
        const Frame frame = last_frame(clock(7, 2, 8) + gravity +
                                           "emitters: {a: {burst: 200, shape: box, position: [0, -4.4, "
                                           "0]}}\ncolliders: {c: {restitution: 0, response: " +
                                           response + ", shape: " + part_of_set("/sea") + "}}",
                                       studio_files());
        EXPECT_NEAR(quantile(frame, 1, 0), -3.25, 1e-3) << response;
        EXPECT_NEAR(average(frame.velocity).y, 2, 1e-3) << response;
    }
}

/// A slab without velocities, whose top rises by 0.05 a frame and is divided differently on every other one.
FileMap rising_slab(bool is_closed) {
    FileMap files;
    for (int frame = 0; frame <= 6; ++frame) {
        std::string obj;
        for (int corner = 0; corner < 8; ++corner)
            obj += fmt::format("v {} {} {}\n", corner / 4 * 4 - 2, (corner & 2) != 0 ? 0.05 * frame : -1,
                               corner % 2 * 4 - 2);
        obj += frame % 2 == 0 ? "f 3 4 8 7\n" : "f 3 4 7\nf 4 8 7\n";
        files[fmt::format("s.{}.obj", frame)] =
            obj + (is_closed ? "f 1 2 4 3\nf 5 7 8 6\nf 1 5 6 2\nf 1 3 7 5\nf 2 6 8 4\n" : "");
    }
    return files;
}

TEST(SceneInputs, ASequenceWhoseFacesChangeKeepsParticlesAndMatterOnTheirSide) {
    const std::string slab =
        clock(6, 3) + gravity + "colliders: {c: {restitution: 0, shape: {type: mesh, file: 's.#.obj'}}}\n";
    for (const bool is_closed : {false, true}) {
        const Frame dust = last_frame(slab + "emitters: {a: {burst: 100, shape: rectangle, position: [0, 0.01, 0]}}",
                                      rising_slab(is_closed));
        EXPECT_NEAR(quantile(dust, 1, 0), 0.3, 1e-3) << is_closed;
        const Frame sand = last_frame(slab + "mpm: {cell_size: 0.04}\nemitters: {a: " +
                                          lump(".16, .08, .16", "0, .05, 0", 0.02, "matter: sand") + "}",
                                      rising_slab(is_closed));
        EXPECT_GT(quantile(sand, 1, 0), 0.299) << is_closed;
    }
}

/// Two cubes of side 1, of which the one at the origin hides at 0.5 s.
constexpr const char* blinking_cubes = R"(#usda 1.0
(
metersPerUnit = 1
timeCodesPerSecond = 10
)
def Cube "near" {
double size = 1
token visibility.timeSamples = {0: "inherited", 5: "invisible"}
}
def Cube "far" {
double size = 1
double3 xformOp:translate = (10, 0, 0)
uniform token[] xformOpOrder = ["xformOp:translate"]
}
)";

TEST(SceneInputs, WhatIsOnOrInAPartThatHidesFallsStraightDown) {
    for (const char* object : {"", ", object: /near"}) {
        for (const char* height : {"0.55", "0.1"}) {
            const Frame frame = last_frame(
                clock(12, 2, 10) + gravity +
                    fmt::format("emitters: {{a: {{burst: 1, radius: 0.02, position: [0, {}, 0]}}}}\ncolliders: {{c: "
                                "{{response: stick, shape: {{type: mesh, file: b.usda{}}}}}}}",
                                height, object),
                {{"b.usda", blinking_cubes}});
            EXPECT_NEAR(frame.position[0].x, 0, 1e-4) << object << height;
            EXPECT_NEAR(frame.velocity[0].y, -7.5, 0.01) << object << height;
        }
    }
}

TEST(SceneInputs, AnObjectEmitsOnlyWhileItShows) {
    const std::vector<Frame> frames =
        simulate(clock(15, 1, 10) + "emitters: {a: {rate: 100, shape: {type: mesh, file: rig.usda, object: /flash}}}",
                 studio_files());
    EXPECT_EQ(frames[4].count, 0);
    EXPECT_NEAR(static_cast<double>(frames[15].count), 50, 1);
    for (const Vec3f& position : frames[15].position) EXPECT_NEAR(length(position), 1, 0.01);
}

TEST(SceneInputs, PointsEmitFromWhereTheyAreAtBirth) {
    for (const char* more : {"", ", inherit_velocity: 1"}) {
        const Frame frame = last_frame(
            clock(6) + "emitters: {a: {start: 0.25, shape: {type: points, file: set.abc, object: /copy}" + more + "}}",
            studio_files());
        ASSERT_EQ(frame.count, 4);
        EXPECT_TRUE(is_near(frame.position[1], {10 + 3 / std::numbers::sqrt2, 3 / std::numbers::sqrt2, -3}, 1e-3));
        EXPECT_TRUE(is_near(frame.velocity[1], Vec3{-1, 1, 0} * (3 * pi / std::numbers::sqrt2), 0.15));
    }
}

TEST(SceneInputs, AnEffectsDelayDoesNotChangeWhichPointsItReads) {
    FileMap files = studio_files();
    files["e.yaml"] =
        clock(2, 1, 8) + "emitters: {a: {shape: {type: points, file: set.abc, object: /sea, time_offset: 0.5}}}";
    const Frame prompt = last_frame(clock(0, 1, 8) + "effects: {e: {file: e.yaml}}", files);
    const Frame late = last_frame(clock(4, 1, 8) + "effects: {e: {file: e.yaml, delay: 4f}}", files);
    ASSERT_EQ(late.count, prompt.count);
    EXPECT_TRUE(is_near(late.position[0], prompt.position[0].as<double>(), 1e-6));
}

// At 72 mm a point 10 m away is 2 × 200 / 10 pixels off for each metre. The film offset moves all by 20 and 10 pixels.
TEST(SceneInputs, ACameraBringsItsZoomAndItsFilmOffsetToSpritesAndSurfaces) {
    for (const char* thing :
         {"emitters: {a: {burst: 1, position: [1, 0.5, 0], radius: 0.1}}",
          "colliders: {c: {shape: {type: sphere, radius: 0.1}, position: [1, 0.5, 0], material: {emission: 1}}}"}) {
        const Image image = picture(
            std::string("time: {frames: [12, 12]}\ncamera: {file: set.abc, resolution: [200, 100], shutter: 0}\n") +
                thing,
            studio_files());
        Vec3 sum{};
        for (int y = 0; y < 100; ++y) {
            for (int x = 0; x < 200; ++x)
                sum += Vec3{x + 0.5, y + 0.5, 1} * static_cast<double>(image.pixels[y * 200 + x][0]);
        }
        EXPECT_TRUE(is_near(sum / sum.z, {120, 40, 1}, 0.1)) << thing;
    }
}

TEST(SceneInputs, SettingsThatCannotApplyAreRefused) {
    FileMap files = studio_files();
    files["cube.obj"] = cube_obj;
    EXPECT_TRUE(contains(scene_errors("colliders: {c: {shape: {type: mesh, file: cube.obj, object: /a}}}", files),
                         "has no objects to pick"));
    EXPECT_TRUE(contains(scene_errors("colliders: {c: {shape: {type: mesh, file: cube.obj, time_offset: 1}}}", files),
                         "has no times of its own"));
    EXPECT_TRUE(contains(scene_errors("camera: {file: set.abc, focal_length: 20}", files), "which has its own"));
    EXPECT_TRUE(contains(scene_errors("camera: {file: rig.usda}", files),
                         "rig.usda: holds no camera; it has /arm/skin (mesh)"));
    EXPECT_TRUE(contains(scene_errors("outputs: {instances: {path: 'a.#.usda', look: none}}"),
                         "names no look of the type 'instances'"));
}

}  // namespace
}  // namespace mote::test
