#include "shot/scene/scene.hpp"

#include "shot/sequences/frame_selection.hpp"
#include "tests/support/support.hpp"

namespace mote::test {
namespace {

const std::string clean = R"(time: {frames: [0, 2]}
emitters:
  a:
    shape: sphere
    burst: 1000
    speed: 2.5
outputs:
  cache: {type: points, path: "p.####.ply"}
)";

std::string replaced(std::string text, std::string_view from, std::string_view to) {
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
    return text;
}

std::string with(std::string_view setting) { return replaced(clean, "speed: 2.5", setting); }

std::string utf16(std::string_view ascii) {
    std::string bytes = "\xFF\xFE";
    for (const char c : ascii) bytes += {c, '\0'};
    return bytes;
}

TEST(Scenes, ReadTheSameHoweverTheyAreSaved) {
    const Frame expected = last_frame(clean);
    for (const std::string& scene :
         {replaced(clean, "\n", "\r\n"), replaced(clean, "\n", "\r"), "\xEF\xBB\xBF" + clean, utf16(clean),
          "---\n# it's Köln\n" + clean + "...\n", replaced(clean, "1000", "1e3"), replaced(clean, "1000", "1_000"),
          replaced(clean, "1000", "01000"), replaced(clean, "2.5", "'2.5'"), replaced(clean, "sphere", "Sphere"),
          replaced(clean, "shape: sphere", "<<: [{shape: sphere, speed: 9}, {shape: box}]")}) {
        EXPECT_EQ(last_frame(scene).position, expected.position) << scene;
    }
}

TEST(Scenes, SpellColoursAndTimes) {
    EXPECT_TRUE(is_near(last_frame(with("color: \"#FF8000\"")).color[0], {1, 0.2158605, 0}, 1e-6));
    EXPECT_TRUE(is_near(last_frame(with("color: '#f00'")).color[0], {1, 0, 0}, 1e-7));
    EXPECT_TRUE(is_near(last_frame(with("color: 0.25")).color[0], {0.25, 0.25, 0.25}, 0));
    EXPECT_TRUE(is_near(last_frame(with("color: {kelvin: 2856}")).color[0], black_body(2856).rgb, 1e-6));

    const Frame frame = last_frame(R"(time: {fps: "24000/1001", frames: [1001, 1013]}
emitters: {a: {burst: 1, start: 1007f, lifetime: 12f, radius: {keys: {1013f: {min: 3, max: 3}, 1001f: 1}}}})");
    EXPECT_FLOAT_EQ(frame.age[0], 6 * 1001.0F / 24000);
    EXPECT_FLOAT_EQ(frame.life[0], 12 * 1001.0F / 24000);
    EXPECT_FLOAT_EQ(frame.radius[0], 2);
}

TEST(Scenes, EveryMistakeNamesItsPlaceAndCause) {
    const FileMap mistakes{
        {with("lifetme: 2"), "shot.yaml:6:5: unknown key 'lifetme' in emitter 'a'; did you mean 'lifetime'?"},
        {with("colour: 1"), "did you mean 'color'?"},
        {with("fill: {spacng: 1}"), "unknown key 'spacng' in 'fill' in emitter 'a'; did you mean 'spacing'?"},
        {"emiters: {}", "shot.yaml:1:1: unknown key 'emiters' in the scene; did you mean 'emitters'?"},
        {replaced(clean, "sphere", "spere"),
         "shot.yaml:4:12: 'shape.type' in emitter 'a' cannot be 'spere'; did you mean 'sphere'?"},
        {"forces: {gravty: {}}", "force 'gravty' needs a 'type', because its name is not one; did you mean 'gravity'?"},
        {"forces: {tether: {}}", "shot.yaml:1:10: force 'tether' needs 'stiffness'"},
        {"forces: {drag: {rate: 1, coefficient: 2}}", "cannot be given together with 'rate'"},
        {clean + "forces: {gravity: {emitters: [b]}}",
         "shot.yaml:9:31: 'emitters' in force 'gravity' names the unknown emitter 'b'"},
        {clean + "forces:\n  gravity:\n",
         "shot.yaml:10:3: force 'gravity' is empty; give it settings, or {} for the defaults"},
        {with("mass: -1"), "shot.yaml:6:11: 'mass' in emitter 'a' must be above 0, not -1"},
        {with("mass: heavy"), "must be a number, not 'heavy'"},
        {with("speed: .nan"), "shot.yaml:6:12: 'speed' in emitter 'a' must be a finite number"},
        {with("speed: 1e39"), "too large"},
        {with("speed: 2,5"), "has a comma in '2,5'"},
        {"emitters: {a: {speed: 2,5}}", "write decimals with a point"},
        {with("speed:"), "shot.yaml:6:5: 'speed' in emitter 'a' is empty"},
        {with("color: #ff0000"),
         "shot.yaml:6:5: 'color' in emitter 'a' is empty, because # starts a comment; quote it: \"#ff0000\""},
        {with("position: [1, 2]"), "must be three numbers, [x, y, z], not a list of 2"},
        {with("direction: [0, 0, 0]"), "cannot be zero"},
        {with("radius: {min: 2, max: 1}"), "has its min above its max"},
        {with("radius: {min: 2}"), "needs either {min, max} or {mean, spread}"},
        {with("radius: {mean: 1, spread: 2}"), "must stay at least 0, but its spread takes it from -1 to 3"},
        {with("radius: {keys: {0: 1, 0f: 2}}"), "has two keys at the same time"},
        {with("radius: {keys: {0: 1}, rate: 3}"), "only applies to ease_in"},
        {with("fill: {spacing: 1}"), "cannot be combined with 'rate' or 'burst'"},
        {replaced(clean, "1000", "2.5"), "must be a whole number, not '2.5'"},
        {with("speed: 1\n    speed: 2"), "shot.yaml:7:5: duplicate key 'speed'; it is first given on line 6"},
        {replaced(clean, "    speed", "\tspeed"), "shot.yaml:6:1: this line is indented with a tab"},
        {with("speed:\xC2\xA0 1"), "shot.yaml:6:11: this is a non-breaking space"},
        {replaced(clean, "sphere", "\"sphere"), "shot.yaml:4:12: this quote is not closed"},
        {replaced(clean, "[0, 2]", "[2, 0]"), "shot.yaml:1:16: 'time.frames' runs backward"},
        {replaced(clean, ".####", ""), "shot.yaml:8:31: 'path' in output 'cache' needs ####"},
        {replaced(clean, "ply", "doc"), "must end in .ply"},
        {clean + "  again: {type: points, path: ./p.%04d.ply}",
         "shot.yaml:9:31: 'path' in output 'again' is also the path of output 'cache'"},
        {clean + "  image: {path: i.$F4.exr}", "the scene has no 'camera'"},
        {clean + "  volume: {path: v.$F4.vdb, voxel_size: 1, kernel: inverse_square, support: unlimited}",
         "set 'grids: [surface]'"},
        {"colliders: {c: {shape: point}}", "cannot collide"},
        {"colliders: {c: {shape: circle, inside: true}}", "stops particles from both sides"},
        {"colliders: {c: {shape: {type: mesh, file: gone.obj}}}",
         "shot.yaml:1:43: 'shape.file' in collider 'c' cannot be used: gone.obj: cannot be read: No such file"},
        {"colliders: {c: {shape: {type: mesh, file: bad.obj}}}", "cannot be used: bad.obj: holds no faces"},
        {"version: 2\nnovelty: 1", "shot.yaml:1:10: the scene is of version 2"},
        {"extends: shot.yaml", "shot.yaml:1:10: 'extends' leads in a circle"},
        {"# nothing\n", "shot.yaml: the scene is empty"},
        {",", "shot.yaml"},
        {"seed: 1\n---\nseed: 2", "shot.yaml:3:1: unexpected text"},
        {"emitters: &a [*a]", "shot.yaml:1:15: this alias is inside the value that it names"},
        {"seed: " + std::string(100000, '['), "nested more than 64 deep"}};
    for (const auto& [scene, message] : mistakes)
        EXPECT_TRUE(contains(scene_errors(scene, {{"bad.obj", "v 0 0 0\n"}}), message));
}

TEST(Scenes, AliasesCannotFillTheMemory) {
    std::string scene = "a0: &a0 [1, 1, 1, 1, 1, 1, 1, 1]\n";
    for (int i = 1; i < 12; ++i)
        scene += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
    EXPECT_TRUE(contains(scene_errors(scene), "the aliases expand to too many values"));
}

TEST(Scenes, AllMistakesComeTogetherInOrder) {
    EXPECT_EQ(scene_errors("seed: x\nemitters:\n  a: {brust: 1, mass: 0}\ntime: {fps: 0}"),
              "shot.yaml:1:7: 'seed' must be a whole number, not 'x'\n"
              "shot.yaml:3:7: unknown key 'brust' in emitter 'a'; did you mean 'burst'?\n"
              "shot.yaml:3:23: 'mass' in emitter 'a' must be above 0, not 0\n"
              "shot.yaml:4:13: 'time.fps' must be from 0.001 to 1000000, not 0");
}

TEST(Scenes, ExtendsMergesMapsAndFindsFilesBesideTheirOwnScene) {
    const FileMap files{
        {"lib/cube.obj", cube_obj},
        {"lib/base.yaml",
         clock(0) + "emitters: {a: {burst: 5}, b: {burst: 7}}\ncolliders: {c: {shape: {type: mesh, file: cube.obj}}}"}};
    const Frame frame = last_frame("extends: lib/base.yaml\nemitters: {a: {radius: 2}, b: null}", files);
    ASSERT_EQ(frame.count, 5U);
    EXPECT_EQ(frame.radius[0], 2);
}

TEST(Scenes, OverridesSetAddAndRemove) {
    const TempFolder folder;
    const std::vector<std::string> overrides{
        "emitters.a.burst=5e4", "emitters.a.shape.radius=3", "emitters.a.color=#00ff00", "time.frames.1=9",
        "forces.drag.rate=2",   "outputs.cache=null",        "emitters.b={burst: 1}"};
    const Scene scene = load_scene(folder.write("shot.yaml", clean), overrides);
    const EmitterSettings& emitter = scene.world.emitters[0].settings;
    EXPECT_EQ(emitter.timing.burst->count, 50000);
    EXPECT_EQ(emitter.shape->solid()->bounds().high.x, 3);
    EXPECT_TRUE(is_near(emitter.color->at(0).low.rgb, {0, 1, 0}, 1e-15));
    EXPECT_EQ(scene.world.clock.frames.last, 9);
    EXPECT_EQ(scene.world.forces.size(), 1U);
    EXPECT_EQ(scene.world.emitters.size(), 2U);
    EXPECT_TRUE(scene.outputs.empty());

    for (const auto& [assignment, message] : FileMap{
             {"emitters.a.sped=1", "--set emitters.a.sped=1: unknown key 'sped' in emitter 'a'; did you mean 'speed'?"},
             {"emitters.aa.rate=1", "'emitters' has no 'aa'; did you mean 'a'?"},
             {"emitters.a.speed.min=1", "set it whole"},
             {"time.frames.2=1", "has no '2'"},
             {"outputs.cach=null", "there is no 'cach' to remove"},
             {"seed=[1", "--set seed=[1: invalid YAML"},
             {"seed", "expected PATH=VALUE"}}) {
        EXPECT_TRUE(contains(scene_errors(clean, {}, {assignment}), message));
    }
}

TEST(FrameNumbers, PadAsPrintfDoes) {
    for (const char* pattern : {"a.####.ply", "a.%04d.ply", "a.$F4.ply"}) {
        EXPECT_EQ(FramePath(pattern).at(7), "a.0007.ply");
        EXPECT_EQ(FramePath(pattern).at(-1), "a.-001.ply");
        EXPECT_EQ(FramePath(pattern).at(12345), "a.12345.ply");
    }
    EXPECT_EQ(FramePath("$F/100%{}_##.ply").at(3), "3/100%{}_03.ply");
}

TEST(FrameNumbers, AreSelectedByListsRangesAndSteps) {
    const FrameSelection frames("-3--2, 10-15x2,12", {-5, 20});
    std::vector<int> chosen;
    for (int frame = -5; frame <= 20; ++frame) {
        if (frames.contains(frame)) chosen.push_back(frame);
    }
    EXPECT_EQ(chosen, (std::vector{-3, -2, 10, 12, 14}));
    EXPECT_EQ(frames.last(), 14);
    for (const char* bad : {"", "a", "1-", "5-1", "1-5x0", "21", "1,", "1.5"}) {
        EXPECT_TRUE(contains(error_of([&] { const FrameSelection none(bad, {-5, 20}); }), "--frames")) << bad;
    }
}

TEST(SceneText, ABlockOfScriptIsNotCheckedAsYaml) {
    const std::string script =
        "emitters:\n  a:\n    burst: 1\n    at_birth: |\n      radius = 1 // fade, 'til it dies\n      \topacity = 1\n";
    EXPECT_EQ(scene_errors(script), "");
    EXPECT_TRUE(contains(scene_errors(script + "    color: 'red\n"), "7:12: this quote is not closed"));
}

TEST(SceneText, ALongValueIsCutBetweenCharacters) {
    const std::string start(59, 'a');
    EXPECT_TRUE(contains(scene_errors("emitters: {a: {burst: " + start + "éé}}"), start + "...'"));
}

TEST(SceneText, ABaseOfANewerVersionIsRefused) {
    EXPECT_TRUE(contains(scene_errors("version: 1\nextends: base.yaml", {{"base.yaml", "version: 99"}}), "version 99"));
}

TEST(SceneText, AnOverrideAddsAKeyAtAFractionalTime) {
    const std::string scene =
        "emitters: {a: {rate: {keys: {0: 5, 1: 5}}, position: {keys: {0: [0, 0, 0], 1: [1, 0, 0]}}}}";
    EXPECT_EQ(scene_errors(scene, {}, {"emitters.a.rate.keys.0.5=7", "emitters.a.position.keys.1.2=3"}), "");
    EXPECT_TRUE(contains(scene_errors(scene, {}, {"emitters.a.rate.keys.0.5=-7"}), "-7"));
}

}  // namespace
}  // namespace mote::test
