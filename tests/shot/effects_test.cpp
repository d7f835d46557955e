// Scenes that play inside other scenes.

#include "core/geometry/trajectory.hpp"
#include "shot/scene/scene.hpp"
#include "shot/scene/scene_description.hpp"
#include "tests/render/pictures.hpp"

namespace mote::test {
namespace {

const FileMap shell{{"fx.yaml", gravity + R"(
time: {fps: 50, frames: [100, 101]}
emitters: {shell: {burst: 1, velocity: [2, 0, 0]}}
planes: {own: {point: [0, -0.1, 0]}}
outputs: {own: {type: points, path: "own.####.ply"}})"}};

/// Returns the position of the first particle of the emitter with that name.
Vec3f position_of(const Frame& frame, const std::string& name) {
    const auto emitter = std::ranges::find(frame.emitter_names, name) - frame.emitter_names.begin();
    const auto found = std::ranges::find(frame.emitter, emitter);
    return found != frame.emitter.end() ? frame.position[found - frame.emitter.begin()] : Vec3f::all(1e9F);
}

Scene load_shot(const TempFolder& folder, const std::string& scene, const FileMap& files,
                const std::vector<std::string>& overrides = {}) {
    for (const auto& [name, content] : files) folder.write(name, content);
    return load_scene(folder.write("shot.yaml", scene), overrides);
}

TEST(Effects, AreNamedPlacedDelayedAndChanged) {
    const Frame frame = last_frame(clock(24) + R"(
effects:
  plain: {file: fx.yaml}
  turned: {file: fx.yaml, position: [5, 0, 0], rotation: [0, 90, 0]}
  late: {file: fx.yaml, delay: 12f, scale: 2, set: {emitters.shell.velocity: [0, 0, 4]}}
  weightless: {file: fx.yaml, without: [forces.gravity]}
emitters: {mine: {burst: 1}}
forces: {push: {force: [0, 0, 2]}})",
                                   shell);
    EXPECT_EQ(frame.emitter_names,
              (std::vector<std::string>{"mine", "plain/shell", "turned/shell", "late/shell", "weightless/shell"}));
    EXPECT_TRUE(is_near(position_of(frame, "mine"), {0, 0, 1}, 1e-5));
    EXPECT_TRUE(is_near(position_of(frame, "plain/shell"), {2, -5, 0}, 1e-5));
    EXPECT_TRUE(is_near(position_of(frame, "turned/shell"), {5, -5, -2}, 1e-5));
    EXPECT_TRUE(is_near(position_of(frame, "late/shell"), {0, -2.5, 4}, 1e-5));
    EXPECT_TRUE(is_near(position_of(frame, "weightless/shell"), {2, 0, 0}, 1e-5));
}

TEST(Effects, NullInSetAlwaysRemovesTheEffectsSetting) {
    const TempFolder folder;
    FileMap files = shell;
    files["base.yaml"] = "effects: {a: {file: fx.yaml, set: {forces.gravity: {}}}}";
    const std::vector<std::string> remove{"effects.a.set.forces.gravity=null"};
    EXPECT_TRUE(load_shot(folder, "effects: {a: {file: fx.yaml}}", files, remove).world.forces.empty());
    EXPECT_TRUE(load_shot(folder, "extends: base.yaml", files, remove).world.forces.empty());
    EXPECT_TRUE(load_shot(folder, "extends: base.yaml\neffects: {a: {set: {forces.gravity: null}}}", files)
                    .world.forces.empty());
}

TEST(Effects, LikelyMistakesGetWarnings) {
    const TempFolder folder;
    const auto first_warning = [&](const std::string& settings, const std::string& more = "") {
        return load_shot(
                   folder,
                   fmt::format("effects: {{a: {{file: fx.yaml, {}}}}}\noutputs: {{points: {{path: p.#.ply}}}}\n{}",
                               settings, more),
                   shell)
            .warnings.at(0)
            .message;
    };
    EXPECT_TRUE(contains(first_warning("set: {emitters: {shell: {burst: 2}}}"), "this replaces all of 'emitters'"));
    EXPECT_TRUE(contains(first_warning("delay: 30"), "write a count of frames as 12f"));
    EXPECT_TRUE(contains(first_warning("scale: 1", gravity), "force 'gravity' acts on no emitter"));
    EXPECT_TRUE(contains(scene_errors("effects: {a: {file: fx.yaml}}", shell, {"effects.a.emitters.shell.rate=1"}),
                         "a.set.emitters.shell.rate"));
}

TEST(Effects, MeetTheShotsObstaclesAndKeepTheirOwnToThemselves) {
    const Frame frame = last_frame(clock(24) + R"(
effects:
  a: {file: fx.yaml}
  b: {file: fx.yaml}
  walled: {file: fx.yaml, set: {colliders: {wall: {shape: {type: box, size: [1, 9, 9]}, position: [1.5, 0, 0], restitution: 0}}}}
planes: {floor: {point: [0, -1, 0], restitution: 0}}
forces: {push: {force: [0, 0, 2], emitters: [b]}})",
                                   shell);
    EXPECT_TRUE(is_near(position_of(frame, "a/shell"), {2, -1, 0}, 1e-4));
    EXPECT_TRUE(is_near(position_of(frame, "b/shell"), {2, -1, 1}, 1e-4));
    EXPECT_TRUE(is_near(position_of(frame, "walled/shell"), {1, -1, 0}, 1e-4));
}

TEST(Effects, NestAndTheirPlacementsCompose) {
    FileMap files = shell;
    files["pair.yaml"] = R"(
effects: {inner: {file: fx.yaml, position: [1, 0, 0], scale: 3, delay: 0.25, without: [forces]}}
emitters: {own: {burst: 1}}
forces: {gravity: {acceleration: [0, 0, 8]}})";
    const Frame frame = last_frame(clock(24) + R"(
effects: {outer: {file: pair.yaml, position: [0, 0, 10], rotation: [0, 0, 90], scale: 2, delay: 0.25}}
forces: {gravity: {acceleration: [8, 0, 0], emitters: [outer/inner]}})",
                                   files);
    EXPECT_TRUE(is_near(position_of(frame, "outer/own"), {0, 0, 14.5}, 1e-5));
    EXPECT_TRUE(is_near(position_of(frame, "outer/inner/shell"), {1, 2 + 6, 10}, 1e-5));
}

TEST(Effects, KeepTheirOwnFrameNumbersPrerollSeedAndIntegrator) {
    const FileMap files{{"fx.yaml", gravity + R"(
time: {fps: 10, frames: [100, 101], preroll: 5f}
integrator: euler
emitters: {early: {burst: 1, shape: sphere}, timed: {burst: 1, start: 102f, lifetime: 9f}})"}};
    const std::string shot = "time: {frames: [0, 24], preroll: 3}\neffects: {a: {file: fx.yaml, delay: 0.25";
    const Frame frame = last_frame(shot + "}}", files);
    ASSERT_EQ(frame.count, 2U);
    EXPECT_FLOAT_EQ(frame.age[0], 1.25F);
    EXPECT_FLOAT_EQ(frame.age[1], 0.55F);
    EXPECT_FLOAT_EQ(frame.life[1], 0.9F);
    EXPECT_NE(last_frame(shot + ", set: {seed: 2}}}", files).position[0].x, frame.position[0].x);
    // Explicit Euler falls short by g t h / 2.
    EXPECT_NEAR(frame.position[0].y - last_frame(shot + ", without: [integrator]}}", files).position[0].y,
                10 * 1.25 / 96 / 2, 1e-5);
}

TEST(Effects, RideAnAnimatedTransformAndLeaveTheirParticlesBehind) {
    const FileMap files{{"fx.yaml", R"(
emitters:
  trail: {rate: 100, position: [1, 0, 0], on_birth: {emit: child}}
  child: {position: [0, 0, 0.5]}
  thrown: {burst: 1, start: 0.5, position: [1, 0, 0], inherit_velocity: 1}
  rider: {burst: 1, position: [2, 0, 0], space: local}
  blown: {burst: 1}
forces: {push: {force: [1, 0, 0], emitters: [blown]}})"}};
    const Frame frame = last_frame(clock(24, 8) + R"(
effects: {a: {file: fx.yaml, position: {keys: {0: [0, 0, 0], 1: [0, 0, 10]}}, rotation: {keys: {0: [0, 0, 0], 1: [0, 0, 180]}}}})",
                                   files);
    int seen = 0;
    for (std::size_t i = 0; i < frame.count; ++i) {
        if (frame.emitter[i] > 1) continue;
        const double birth = 1 - frame.age[i];
        EXPECT_TRUE(is_near(frame.position[i],
                            {std::cos(pi * birth), std::sin(pi * birth), 10 * birth + 0.5 * frame.emitter[i]}, 1e-4));
        ++seen;
    }
    EXPECT_EQ(seen, 200);
    EXPECT_TRUE(is_near(position_of(frame, "a/thrown"), {-pi / 2, 1, 10}, 1e-3));
    EXPECT_TRUE(is_near(position_of(frame, "a/rider"), {-2, 0, 10}, 1e-4));
    // The push turns as (cos π t, sin π t), and is integrated twice.
    EXPECT_TRUE(is_near(position_of(frame, "a/blown"), {2 / square(pi), 1 / pi, 0}, 1e-4));
}

TEST(Effects, AColliderInAMovingEffectCarriesAndHoldsItsParticles) {
    const FileMap files{{"fx.yaml", gravity + R"(
emitters: {beads: {shape: {type: sphere, radius: 0.2}, position: [1, 0, 0], burst: 100, direction: random, speed: 3}}
colliders: {jar: {shape: {type: box, size: [0.8, 0.6, 0.8]}, inside: true, position: [1, 0, 0], rotation: {keys: {0: [0, 0, 0], 1: [400, 0, 0]}}}})"}};
    const std::string shot = clock(24, 2) + R"(
effects: {a: {file: fx.yaml, scale: 2, position: {keys: {0: [0, 0, 0], 0.7: [0, 3, 9]}, ease: smooth}, rotation: {keys: {0.1: [0, 0, 0], 1: [0, 500, 30]}}}})";
    const TempFolder folder;
    const Trajectory jar = load_shot(folder, shot, files).world.collider_entries.at(0).body.trajectory;
    for (const Frame& frame : simulate(shot, files)) {
        ASSERT_EQ(frame.count, 100U);
        for (const Vec3f& position : frame.position)
            ASSERT_LT(max_component(abs(jar.pose_at(frame.time).to_local(position.as<double>())) / Vec3{0.4, 0.3, 0.4}),
                      1 + 1e-4);
    }
    EXPECT_TRUE(is_near(jar.pose_at(1).position, Vec3{0, 3, 9} + rotation_by({0, 500, 30}).x_axis * 2, 1e-9));

    // Its velocities are the derivatives of its poses, and lie within its bounds.
    const Vec3 corner{0.4, 0.3, 0.4};
    for (const double time : {0.05, 0.3, 0.6, 0.9}) {
        const auto point_at = [&](double offset) { return jar.pose_at(time + offset).to_world(corner); };
        const Vec3 velocity = (point_at(1e-5) - point_at(-1e-5)) / 2e-5;
        EXPECT_TRUE(is_near(jar.at(time, time).velocity_at(point_at(0)), velocity, 1e-5));
        const TrajectoryBounds most = jar.derivative_bounds(time - 0.01, time + 0.01, time);
        EXPECT_LE(length(velocity), most.speed_at(2 * length(corner)));
        EXPECT_LE(length(point_at(1e-3) + point_at(-1e-3) - 2 * point_at(0)) / 1e-6,
                  most.acceleration_at(2 * length(corner)));
    }
}

TEST(Effects, MatterHasItsOwnGridUnlessTheShotGivesOne) {
    const FileMap files{{"fx.yaml", R"(
emitters: {a: {shape: {type: box, size: [0.2, 0.2, 0.2]}, position: [-0.16, 0, 0], fill: {spacing: 0.04}, velocity: [1, 0, 0], matter: elastic}})"}};
    const std::string shot = clock(6) + "effects: {a: {file: fx.yaml}, b: {file: fx.yaml, rotation: [0, 180, 0]";
    const auto speed_of_first = [](const Frame& frame) {
        return mean(frame.count / 2, [&](std::size_t i) { return frame.velocity[i].x; });
    };
    EXPECT_NEAR(speed_of_first(last_frame(shot + ", scale: 5}}", files)), 1, 1e-4);
    EXPECT_LT(speed_of_first(last_frame(shot + "}}\nmpm: {cell_size: 0.08}", files)), 0.1);
}

TEST(Effects, PlayAMeshSequenceAtTheirOwnRateAndDelay) {
    FileMap files{
        {"fx.yaml", "time: {fps: 2, frames: [1, 3]}\nemitters: {a: {shape: {type: mesh, file: m.#.obj}, rate: 48}}"}};
    for (int i = 1; i <= 3; ++i)
        files[fmt::format("m.{}.obj", i)] = fmt::format("v 0 {0} 0\nv 1 {0} 0\nv 0 {0} 1\nf 1 2 3\n", i);
    const Frame frame = last_frame(clock(48) + "effects: {a: {file: fx.yaml, delay: 0.25}}", files);
    ASSERT_EQ(frame.count, 84U);
    for (std::size_t i = 0; i < frame.count; ++i)
        EXPECT_NEAR(frame.position[i].y, min(1 + 2 * (1.75 - frame.age[i]), 3.0), 1e-5);
}

TEST(Effects, PlaceAndDelayVolumesAndFieldsFromFiles) {
    const TempFolder made;
    run_scene(made, R"(
time: {frames: [1, 2]}
emitters: {a: {burst: 1, radius: 0.2, position: [0.5, 0, 0], velocity: [0, 0, 0.24]}}
outputs: {volume: {path: v.#.vdb, voxel_size: 0.02, grids: [surface, density, velocity]}})");
    const std::string effect = fmt::format("effects: {{a: {{file: '{}/out/fx.yaml', ", made.path().string());
    for (const char* look :
         {"volume: {file: v.#.vdb, emission: 1, extinction: 0}", "surface: {file: v.#.vdb, material: {emission: 1}}"}) {
        made.write("out/fx.yaml", fmt::format("time: {{frames: [1, 2]}}\nlooks: {{{}}}", look));
        const auto shown = [&](const std::string& placement) {
            return Moments(picture(fmt::format("{}{}{}}}}}", camera(), effect, placement)));
        };
        const Moments plain = shown("delay: 0");
        const Moments placed = shown("position: [-1, 0, 0], rotation: [0, 0, 90], scale: 0.5");
        EXPECT_NEAR(plain.centre.x, 230, 0.5) << look;
        EXPECT_TRUE(is_near(placed.centre, {80, 95, 0}, 0.5)) << look;
        EXPECT_NEAR(placed.light / plain.light, 0.25, 0.01) << look;
        EXPECT_GT(shown("delay: -1f").light, 0) << look;
        EXPECT_EQ(shown("delay: 1f").light, 0) << look;
    }
    made.write("out/fx.yaml", one("position: [0.5, 0, 0]") + "forces: {field: {file: v.1.vdb, grid: velocity}}");
    const Frame frame = last_frame(clock(24) + effect + "position: [0, 7, 0], rotation: [0, 90, 0], scale: 2}}");
    EXPECT_TRUE(is_near(frame.position[0], {0.24, 7, -1}, 1e-4));
}

TEST(Effects, BringTheirLooksAndLampsButNoSun) {
    const FileMap files{{"lit.yaml", one("radius: 0.2") + R"(
looks: {points: {lit: true}}
lights: {sun: {intensity: 1000}, point: {position: [0, 0, 2], intensity: 4}})"},
                        {"bare.yaml", one("radius: 0.2")}};
    EXPECT_NEAR(
        color_at(picture(camera() + "effects: {a: {file: lit.yaml, scale: 2, position: [1, 0, 0]}}", files), 280).x,
        1 / (4 * pi), 1e-3);
    const Image image = picture(camera() + R"(
effects: {a: {file: bare.yaml, position: [-1, 0, 0]}, b: {file: bare.yaml, position: [1, 0, 0]}}
looks: {points: {intensity: 5, emitters: [b]}})",
                                files);
    EXPECT_NEAR(color_at(image, 80).x, 1, 1e-4);
    EXPECT_NEAR(color_at(image, 280).x, 5, 1e-4);
}

TEST(Effects, PresetsNeedNoFilesAndShareTheirMeshes) {
    const TempFolder folder;
    const Scene scene = load_shot(folder, "effects: {a: {preset: rain}, b: {preset: rain}, c: {preset: flag}}", {});
    std::map<const MeshSequence*, int> uses;
    for (const World::ColliderEntry& entry : scene.world.collider_entries) ++uses[entry.body.meshes()];
    uses.erase(nullptr);
    ASSERT_EQ(uses.size(), 1U);
    EXPECT_GE(uses.begin()->second, 2);
    EXPECT_EQ(scene.provenance.all_files().size(), 1U);
}

TEST(Effects, OnlyWhatMovesParticlesChangesTheSimulationsDigest) {
    const TempFolder folder;
    const FileMap files{{"fx.yaml", one("radius: 1") + "looks: {points: {}}"}};
    const auto digests = [&](const std::vector<std::string>& overrides) {
        const Provenance made = load_shot(folder, "effects: {a: {file: fx.yaml}}", files, overrides).provenance;
        return std::pair(made.simulation.settings, made.render_setup.settings);
    };
    const auto plain = digests({});
    EXPECT_EQ(digests({"effects.a.set.looks.points.intensity=2"}).first, plain.first);
    EXPECT_NE(digests({"effects.a.set.looks.points.intensity=2"}).second, plain.second);
    for (const char* change :
         {"position=[1, 0, 0]", "scale=2", "delay=1", "set.seed=1", "set.time.preroll=1", "set.emitters.a.burst=2"})
        EXPECT_NE(digests({fmt::format("effects.a.{}", change)}).first, plain.first) << change;
    const std::string second =
        fmt::format("effects.b={{file: '{}/fx.yaml', without: [looks]}}", folder.path().string());
    EXPECT_NE(digests({second, "effects.a.set.looks={}"}).second,
              digests({second, "effects.a.without=[looks]", "effects.b.set.looks={}"}).second);
}

TEST(Effects, ReadingSettingsOpensNoFile) {
    const TempFolder folder;
    Diagnostics diagnostics;
    const SceneTree tree = load_scene_tree(folder.write("shot.yaml", R"(
emitters: {a: {shape: {type: mesh, file: no.obj}, rate: 1}, b: {shape: {type: points, file: no.ply}}}
forces: {field: {file: no.vdb, region: {shape: {type: vdb, file: no.vdb}}}}
camera: {file: no.chan}
lights: {environment: {file: no.exr}}
looks: {volume: {file: no.vdb}, billboards: {texture: no.png}})"),
                                           {}, diagnostics);
    SceneContext context{diagnostics};
    EXPECT_EQ(describe_scene(tree, context).files.size(), 8U);
    EXPECT_EQ(diagnostics.count(), 0U);
}

TEST(Effects, ABadOneGetsALocatedError) {
    FileMap files = shell;
    files["loop.yaml"] = "effects: {back: {file: shot.yaml}}";
    files["bad.yaml"] = "emitters: {a: {speed: fast}}";
    files["lit.yaml"] = "lights: {sun: {}}";
    const std::vector<std::pair<std::string, std::string>> cases{
        {"{a: {file: no.yaml}}", "shot.yaml:1:21: effect 'a' names no.yaml, which is no file"},
        {"{a: {preset: spark}}",
         "shot.yaml:1:23: 'preset' in effect 'a' cannot be used: the gallery has no scene 'spark'; did you mean "
         "'sparks'?"},
        {"{a: {scale: 2}}", "shot.yaml:1:11: effect 'a' needs 'file' or 'preset'"},
        {"{a: fx.yaml}", "must be a map with a 'file' or a 'preset'"},
        {"[fx.yaml]", "'effects' must be a map from names to settings"},
        {"{a: {file: loop.yaml}}", "shot.yaml:1:21: effect 'a' holds itself"},
        {"{a: {file: fx.yaml, set: {emitters.shel.rate: 1}}}",
         "shot.yaml:1:36: 'emitters' has no 'shel'; did you mean 'shell'?"},
        {"{a: {file: fx.yaml, set: {forces.wind.rate: 1}}}", "shot.yaml:1:36: 'forces' has no 'wind'"},
        {"{a: {file: fx.yaml, set: {lights.point.radius: 1}}}", "shot.yaml:1:36: 'lights' has no 'point'"},
        {"{a: {file: fx.yaml, set: {emitters.shell.rat: 1}}}",
         "shot.yaml:1:36: unknown key 'rat' in emitter 'a/shell'"},
        {"{a: {file: fx.yaml, set: {planes.own.friction: 1}}}",
         "shot.yaml:1:36: an effect does not bring its 'planes'"},
        {"{a: {file: lit.yaml, set: {lights.sun.angle: 1}}}", "an effect does not bring its 'lights.sun'"},
        {"{a: {file: fx.yaml, without: [looks]}}", "shot.yaml:1:40: there is no 'looks' to remove"},
        {"{a/b: {file: fx.yaml}}", "shot.yaml:1:11: effect 'a/b' needs a name without a '/'"},
        {"{a: {file: fx.yaml}}\nemitters: {a: {}}", "shot.yaml:1:11: effect 'a' has the name of an emitter"},
        {"{a: {file: fx.yaml}}\nemitters: {a/shell: {}}",
         "shot.yaml:2:12: emitter 'a/shell' has the name of a part of an effect"},
        {"{hit: {file: fx.yaml}}\nforces: {drag: {rate: 1, emitters: [hitt]}}", "did you mean 'hit'?"},
        {"{a: {file: fx.yaml, set: {forces.gravity.emitters: [mine]}}}\nemitters: {mine: {}}",
         "unknown emitter 'mine'"}};
    for (const auto& [effects, message] : cases)
        EXPECT_TRUE(contains(scene_errors("effects: " + effects, files), message));

    EXPECT_TRUE(contains(scene_errors("effects: {a: {file: fx.yaml}}", files, {"emitters.a/shell.rate=1"}),
                         "effects.a.set.emitters.shell.rate"));
    const std::string repeated = scene_errors("effects: {a: {file: bad.yaml}, b: {file: bad.yaml}}", files);
    EXPECT_TRUE(contains(repeated, "bad.yaml:1:23: 'speed' in emitter 'a/a'"));
    EXPECT_EQ(repeated.find('\n'), std::string::npos);
    // A scene may both extend a file and place it.
    EXPECT_EQ(scene_errors("extends: fx.yaml\neffects: {a: {file: fx.yaml}}", files), "");
}

TEST(Effects, ThoseThatMultiplyThroughNestingAreRefused) {
    FileMap files{{"9.yaml", one("")}};
    for (int level = 0; level < 9; ++level) {
        std::string& text = files[fmt::format("{}.yaml", level)] = "effects:\n";
        for (int copy = 0; copy < 10; ++copy) text += fmt::format("  c{}: {{file: {}.yaml}}\n", copy, level + 1);
    }
    EXPECT_TRUE(contains(scene_errors("extends: 0.yaml", files), "past 1000 effects"));
}

TEST(Effects, MayNameTheirOwnPlanesAsObstaclesButNothingUnknown) {
    const auto errors = [](const std::string& obstacles) {
        return scene_errors("effects: {e: {file: fx.yaml}}",
                            {{"fx.yaml",
                              "planes: {floor: {}}\ncolliders: {ball: {shape: sphere}}\ngases: {g: {voxel_size: 0.1, "
                              "sources: {s: {shape: sphere, density: 1}}, obstacles: " +
                                  obstacles + "}}"}});
    };
    EXPECT_EQ(errors("[floor, ball]"), "");
    EXPECT_TRUE(contains(errors("[bal]"), "did you mean 'ball'"));
}

TEST(Effects, MeasureToTheNearestEnclosingScenesCollider) {
    const auto wall_at = [](int x) {
        return fmt::format("colliders: {{wall: {{shape: {{type: sphere, radius: 1}}, position: [{}, 0, 0]}}}}\n", x);
    };
    const Frame frame =
        last_frame(clock(0) + wall_at(100) + "effects: {outer: {file: outer.yaml}}",
                   {{"outer.yaml", wall_at(3) + "effects: {inner: {file: inner.yaml}}"},
                    {"inner.yaml", R"(emitters: {a: {burst: 1, at_birth: 'radius = distance("wall", position)'}})"}});
    EXPECT_FLOAT_EQ(frame.radius[0], 2);
}

}  // namespace
}  // namespace mote::test
