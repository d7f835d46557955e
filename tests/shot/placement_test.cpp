#include "core/geometry/transform.hpp"
#include "tests/support/support.hpp"

namespace mote::test {
namespace {

const std::string placed_emitters = clock(12, 4) + R"(
emitters:
  spray:
    shape: sphere
    position: {keys: {0: [0, 2, 0], 1: [1, 2, 0]}}
    rotation: [20, 30, 40]
    rate: 200
    velocity: {mean: [1, -7, 0], spread: 0.5}
    speed: {min: 1, max: 2}
    growth: 0.1
    by_speed: {radius: {0: 1, 9: 2}}
    on_collision: {emit: chips, min_speed: 2}
  chips: {position: [0.1, 0.1, 0], speed: 1, radius: 0.02}
  rope:
    shape: {type: line, from: [0, 3, 0], to: [1, 3, 0], count: 5}
    springs: {stiffness: 50, connect: {distance: 0.3}, pin: {shape: {type: sphere, radius: 0.1}, position: [0, 3, 0]}}
colliders:
  slab: {shape: {type: box, size: [9, 1, 9]}, rotation: [0, 90, 5], restitution: 0.8}
forces:
  drag: {rate: 0.5, quadratic: 0.1}
  pull: {type: attractor, position: [0, 5, 0], strength: 9, falloff: inverse_square}
  vortex: {strength: 2, region: {shape: sphere, position: [0, 2, 0], attenuation: 1}}
  tether: {stiffness: 1, rest_length: 2}
)";

/// The frames of `base`, placed, must be its own frames moved there.
void expect_placed(const std::string& base, const Vec3& degrees, double tolerance) {
    const Pose pose = make_pose({5, -2, 1}, degrees, {Vec3::all(3)});
    const Frame plain = last_frame(base);
    const Frame placed =
        last_frame(fmt::format("extends: {{file: base.yaml, position: [5, -2, 1], rotation: [{}, {}, {}], scale: 3}}",
                               degrees.x, degrees.y, degrees.z),
                   {{"base.yaml", base}});
    ASSERT_GT(plain.count, 60U);
    ASSERT_EQ(placed.count, plain.count);
    for (std::size_t i = 0; i < plain.count; ++i) {
        ASSERT_TRUE(is_near(placed.position[i], pose.to_world(plain.position[i].as<double>()), tolerance)) << i;
        ASSERT_NEAR(placed.radius[i], 3 * plain.radius[i], 1e-4) << i;
    }
}

TEST(Placement, MovesTurnsAndScalesAnEffect) {
    for (const Vec3& degrees : {Vec3{0, 0, 0}, Vec3{10, -70, 130}, Vec3{0, 90, 0}})
        expect_placed(placed_emitters, degrees, 1e-3);
}

TEST(Placement, CarriesFieldsAlong) {
    expect_placed(placed_emitters + R"yaml(
  gravity: {}
  push: {force: [1, 0, 0]}
  water: {level: 1.5, buoyancy: 3, rate: 1, flow: [0, 0, 1]}
  curl_noise: {strength: 2, octaves: 2}
  drift: {strength: 0.1}
  formula: {acceleration: [-x * exp(-y), "max(vy, 1e-1)", z - vx]}
)yaml",
                  {}, 1e-3);
}

TEST(Placement, ScaledMatterMovesAlike) {
    expect_placed(clock(3) + R"(
forces: {gravity: {}, push: {force: [0.5, 0, 0]}, drag: {coefficient: 0.2}}
mpm: {cell_size: 0.083333333333}  # So that it is moved by whole cells.
emitters: {a: {shape: {type: box, size: [0.2, 0.2, 0.2]}, fill: {spacing: 0.04}, direction: outward, speed: 1, matter: elastic}}
)",
                  {}, 1e-3);
}

TEST(Placement, APlacedCameraSeesTheSamePicture) {
    const std::string base = clock(0) + R"(
emitters: {a: {shape: {type: sphere, radius: 0.3}, burst: 200, radius: 0.1}}
colliders: {ball: {shape: sphere, position: [0, -1.4, 0], material: {}}}
camera: {position: [0, 0, 3], resolution: [24, 24]}
lights: {point: {position: [1, 1, 1]}, spot: {position: [0, 2, 0], intensity: 4}}
looks: {volume: {emission: "#804020", voxel_size: 0.05}}
)";
    const Image plain = picture(base);
    const Image placed = picture(
        "extends: {file: base.yaml, position: [8, 0, 0], scale: 4}\ncamera: {position: [8, 0, 12], look_at: [8, 0, 0]}",
        {{"base.yaml", base}});
    EXPECT_GT(plain.at(12, 12)[0], 0.05);
    for (int y = 0; y < 24; ++y) EXPECT_NEAR(placed.at(12, y)[0], plain.at(12, y)[0], 0.005) << y;
}

TEST(Placement, DelaysAnEffect) {
    const std::string base = R"(
time: {frames: [0, 12], preroll: 0.25}
emitters:
  a: {rate: {keys: {0: 20, 0.5: 90}}, lifetime: 2, over_life: {radius: {keys: {0: 1, 1: 3}}}, trail: {emit: b, rate: 9}}
  b: {kill_at: 0.3}
forces: {formula: {acceleration: [t, tanh(t), age]}, gravity: {acceleration: {keys: {0: [0, 0, 0], 1: [0, 0, 5]}}}}
)";
    const Frame plain = last_frame(base);
    const Frame later = last_frame("extends: {file: a.yaml, delay: 1}\ntime: {frames: [0, 36]}", {{"a.yaml", base}});
    ASSERT_GT(plain.count, 40U);
    ASSERT_EQ(later.count, plain.count);
    for (std::size_t i = 0; i < plain.count; ++i) {
        EXPECT_TRUE(is_near(later.position[i], plain.position[i].as<double>(), 1e-6));
        EXPECT_NEAR(later.radius[i], plain.radius[i], 1e-7);
    }
}

TEST(Placement, KeysMergeUnlessTheyAreLeftOut) {
    const FileMap files{
        {"a.yaml", clock(24) + "emitters: {a: {burst: 1, start: 1, position: {keys: {1: [7, 0, 0]}}}}"}};
    const std::string keys = "\nemitters: {a: {position: {keys: {0: [0, 0, 0], 2: [2, 0, 0]}}}}";
    EXPECT_EQ(last_frame("extends: a.yaml" + keys, files).position[0].x, 7);
    EXPECT_EQ(last_frame("extends: {file: a.yaml, without: [emitters.a.position]}" + keys, files).position[0].x, 1);
    EXPECT_TRUE(contains(scene_errors("extends: {file: a.yaml, without: [camera]}", files),
                         "shot.yaml:1:35: there is no 'camera' to remove"));
}

TEST(Placement, RefusesWhatItCannotPlace) {
    const FileMap files{{"a.yaml", "emitters: {a: {burst: 1, rotation: {keys: {0: [0, 0, 0], 1: [0, 720, 0]}}}}"},
                        {"b.yaml", "forces: {field: {file: air.vdb}}\nemitters: {a: {speed: fast, position: [1]}}"}};
    EXPECT_EQ(scene_errors("extends: a.yaml", files, {"extends.scale=2"}), "");
    EXPECT_TRUE(contains(scene_errors("extends: a.yaml", files, {"extends.rotation=[0, 9, 0]"}),
                         "a.yaml:1:36: this is animated"));
    EXPECT_TRUE(contains(scene_errors("extends: {file: a.yaml, scal: 2}", files), "did you mean 'scale'?"));
    EXPECT_TRUE(contains(scene_errors("extends: smoke"), "'mote init smoke' writes smoke.yaml"));
    const FileMap mixed{{"c.yaml", "emitters: {a: {burst: 1, start: 9f, on_birth: {emit: b}}, b: {rate: 1}}"}};
    for (const char* fault : {"cannot move emitter 'b'", "cannot delay a time in frames"})
        EXPECT_TRUE(contains(scene_errors("extends: {file: c.yaml, position: [1, 0, 0], delay: 1}", mixed), fault));
    EXPECT_TRUE(contains(scene_errors("extends: {scale: 2}", files), "needs 'file'"));
    for (const char* fault : {"b.yaml:1:24: 'extends' cannot move", "b.yaml:2:23: 'speed'", "b.yaml:2:39: 'position'"})
        EXPECT_TRUE(contains(scene_errors("extends: {file: b.yaml, scale: 2}", files), fault));
}

}  // namespace
}  // namespace mote::test
