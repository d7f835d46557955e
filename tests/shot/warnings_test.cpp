// What is valid but surely not meant is pointed out, and nothing else is.

#include "shot/scene/scene.hpp"
#include "tests/support/support.hpp"

namespace mote::test {
namespace {

const std::string base_scene = R"(camera: {position: [0, 0, 5]}
emitters: {sparks: {burst: 9}, hit1: {burst: 1}}
forces: {weight: {type: gravity}}
lights: {key: {type: sun}}
looks: {surface: {}}
outputs: {image: {path: i.#.exr}}
)";

/// Of a scene that extends that one.
std::string warnings_with(const std::string& changes, const std::vector<std::string>& overrides = {}) {
    const TempFolder folder;
    folder.write("base.yaml", base_scene);
    std::string text;
    for (const Diagnostic& warning :
         load_scene(folder.write("shot.yaml", "extends: base.yaml\n" + changes), overrides).warnings)
        text += warning.message + "\n";
    return text;
}

TEST(Warnings, PointOutANearMissOfAName) {
    EXPECT_EQ(warnings_with("emitters: {spraks: {rate: 5}}"),
              "this adds a new emitter 'spraks'; did you mean 'sparks'?\n");
    EXPECT_TRUE(contains(warnings_with("", {"emitters.Sparks={rate: 5}"}), "did you mean 'sparks'?"));
    EXPECT_TRUE(contains(warnings_with("forces: {gravity: {}}"), "a second gravity, beside force 'weight'"));
    EXPECT_TRUE(contains(warnings_with("", {"forces.gravity.acceleration=[0, -1, 0]"}), "beside force 'weight'"));
    EXPECT_TRUE(contains(warnings_with("", {"lights.sun.intensity=2"}), "beside light 'key'"));
    for (const char* meant : {"", "emitters: {hit2: {burst: 1}, sparks_b: {burst: 1}, smoke: {burst: 1}}",
                              "forces: {gravity: {type: gravity}}", "forces: {weight: null, gravity: {}}"})
        EXPECT_EQ(warnings_with(meant), "") << meant;
}

TEST(Warnings, PointOutEachSettingThatCanHaveNoEffect) {
    // A setting, what makes it idle, and what gives it an effect.
    const std::vector<std::array<const char*, 3>> cases{
        {"'spin_damping'", "emitters.sparks.spin_damping=2", "emitters.sparks.spin=2"},
        {"'growth_damping'", "emitters.sparks.growth_damping=2", "emitters.sparks.growth=1"},
        {"'shape.angle'", "emitters.sparks.shape={type: cone, angle: 40}", "emitters.sparks.speed=1"},
        {"'opacity'", "emitters.sparks.opacity=0.5", "looks.points={}"},
        {"'spin'", "emitters.sparks.spin=5", "looks.billboards={}"},
        {"'mass'", "emitters.sparks.mass=5", "forces.push={force: [1, 0, 0]}"},
        {"'mass'", "emitters.sparks.mass=5", "outputs.points={path: p.#.ply}"},
        {"'restitution'", "emitters.sparks.restitution=0.5", "planes.floor={}"},
        {"'inherit_velocity'", "emitters.sparks.inherit_velocity=1", "emitters.hit1.on_birth={emit: sparks}"},
        {"'max_generations'", "emitters.sparks.max_generations=1", "emitters.hit1.on_birth={emit: sparks}"},
        {"'space'", "emitters.sparks.space=local", "emitters.sparks.position={keys: {0: [0, 0, 0], 1: [1, 0, 0]}}"},
        {"'friction'", "planes.floor={response: stick, friction: 1}", "planes.floor.response=bounce"},
        {"'friction_model'", "planes.floor={friction_model: scale}", "planes.floor.friction=0.5"},
        {"'material.ior'", "looks.surface.material.ior=1.3", "looks.surface.material.transmission=1"},
        {"'material.roughness'", "looks.surface.material.roughness=0", "looks.surface.material.metallic=1"},
        {"'render.shadow_resolution'", "render.shadow_resolution=64", "looks.volume={}"},
        {"'lights'", "looks={points: {}}", "looks.points.lit=true"},
        {"'mpm'", "mpm={}", "emitters.sparks={rate: 9, matter: water}"}};
    for (const auto& [setting, idle, cure] : cases) {
        EXPECT_TRUE(contains(warnings_with("", {idle}), setting)) << idle;
        EXPECT_FALSE(contains(warnings_with("", {idle, cure}), setting)) << cure;
    }
}

TEST(Warnings, AMisspeltKeyOfAValueGetsOneErrorAboutItsSpelling) {
    const auto error = [](const char* value) {
        return scene_errors(fmt::format("emitters: {{a: {{color: {}}}}}", value));
    };
    EXPECT_EQ(error("{kelvn: 1800}"),
              "shot.yaml:1:24: unknown key 'kelvn' in 'color' in emitter 'a'; did you mean 'kelvin'?");
    EXPECT_EQ(error("{kyes: {0: 1}}"),
              "shot.yaml:1:24: unknown key 'kyes' in 'color' in emitter 'a'; did you mean 'keys'?");
    EXPECT_TRUE(error("{mni: 0, mxa: 1}")
                    .starts_with("shot.yaml:1:24: unknown key 'mni' in 'color' in emitter 'a'; did you mean 'min'?"));
    EXPECT_TRUE(contains(error("{r: 1, g: 0, b: 0}"), "must be a colour: [r, g, b]"));
    EXPECT_TRUE(contains(error("{0: 1, 1: 0}"), "write {keys: {0: ...}}"));
}

}  // namespace
}  // namespace mote::test
