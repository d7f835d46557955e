#include "io/files/subprocess.hpp"
#include "io/images/bitmap_file.hpp"
#include "shot/scene/gallery.hpp"
#include "shot/scene/scene.hpp"
#include "tests/cli/cli_fixture.hpp"

namespace mote::test {
namespace {

using Init = CliFixture;

class Gallery : public CliFixture, public testing::WithParamInterface<GalleryScene> {};

/// Returns the fraction of pixels in which red, green or blue differs by more than `threshold`.
double fraction_differing(const Bitmap& a, const Bitmap& b, float threshold) {
    return mean(a.pixels.size(), [&](std::size_t i) {
        return max_component(abs(rgb_of(a.pixels[i]) - rgb_of(b.pixels[i]))) > threshold ? 1.0 : 0.0;
    });
}

TEST_P(Gallery, RunsAloneWithoutWarningsAndShowsItsParticles) {
    const std::string& name = GetParam().name;
    const std::string scene = name + ".yaml";
    ASSERT_EQ(mote({"init", name.c_str()}).status, 0);
    EXPECT_EQ(read_file(folder.path() / scene),
              "# yaml-language-server: $schema=mote.schema.json\n" + read_file(MOTE_SOURCE_DIR "/scenes/" + scene));
    std::vector<const char*> small_frame{scene.c_str(), "--frames", "3", "--set", "camera.resolution=[64, 36]"};
    // Each gas is made coarse, to save time.
    std::vector<std::string> coarse;
    for (const World::NamedGas& gas : load_scene(folder.path() / scene).world.gases)
        coarse.push_back(fmt::format("--set=gases.{}.voxel_size={}", gas.name, 3 * gas.settings.voxel_size));
    for (const std::string& flag : coarse) small_frame.push_back(flag.c_str());
    const CommandResult run = mote(joined({"run"}, small_frame));
    ASSERT_EQ(run.status, 0) << run.errors;
    EXPECT_FALSE(contains(run.errors, "warning"));
    EXPECT_TRUE(std::filesystem::exists(folder.path() / "out" / name / (name + ".mp4")));

    // A cache without points gives the same frame with only its background, colliders and lights.
    folder.write("empty.csv", "x,y,z,id,emitter\n");
    if (!coarse.empty()) small_frame.push_back("--set=looks={}");
    const CommandResult render =
        mote(joined(joined({"render"}, small_frame), {"--from", "empty.csv", "--only", "beauty", "-o", "empty"}));
    ASSERT_EQ(render.status, 0) << render.errors;

    const std::string beauty = fmt::format("beauty/{}.0003.exr", name);
    const Bitmap image = read_bitmap(folder.path() / "out" / name / beauty);
    const Bitmap without_particles = read_bitmap(folder.path() / "empty" / beauty);
    ASSERT_EQ(image.pixels.size(), 64U * 36);
    ASSERT_EQ(without_particles.pixels.size(), image.pixels.size());
    EXPECT_GT(fraction_differing(image, Bitmap::blank(64, 36), 0.01F), 0.005) << "the picture is black";
    // The faintest scene is `sand`, whose stream has only just begun and changes about 2% of the pixels.
    EXPECT_GT(fraction_differing(image, without_particles, 0.001F), 0.005) << "the picture shows no particles";
}

INSTANTIATE_TEST_SUITE_P(Scenes, Gallery, testing::ValuesIn(gallery_scenes()),
                         [](const auto& scene) { return scene.param.name; });

TEST_F(Init, ListsEverySceneAndWritesTheSchema) {
    const std::string listed = mote({"init"}).printed;
    for (const auto& entry : std::filesystem::directory_iterator(MOTE_SOURCE_DIR "/scenes")) {
        if (entry.path().extension() != ".yaml") continue;
        EXPECT_TRUE(contains(listed, entry.path().stem().string() + " "));
    }
    mote({"init", "sparks"});
    EXPECT_EQ(read_file(folder.path() / "mote.schema.json"), mote({"schema"}).printed);
}

TEST_F(Init, EveryGallerySceneCanBePlaced) {
    for (const GalleryScene& scene : gallery_scenes()) {
        folder.write("shot.yaml",
                     fmt::format("extends: {{file: '{}/scenes/{}.yaml', position: [3, 0, 1], scale: 2.5, delay: 2f}}",
                                 MOTE_SOURCE_DIR, scene.name));
        const CommandResult checked = mote({"check", "shot.yaml"});
        EXPECT_EQ(checked.errors, "") << scene.name;
        EXPECT_TRUE(contains(checked.printed, "no errors, 0 warnings")) << scene.name;

        folder.write("shot.yaml", fmt::format(R"(
effects: {{a: {{preset: {}, rotation: [0, 20, 0], scale: 0.5}}}}
camera: {{position: [0, 0, 9]}}
lights: {{sun: {{}}}}
outputs: {{image: {{path: "#.exr"}}}})",
                                              scene.name));
        EXPECT_EQ(mote({"check", "shot.yaml"}).status, 0) << scene.name;
    }
}

TEST_F(Init, KeepsAFileThatHasBeenChanged) {
    folder.write("here/plate.obj", "mine");
    const CommandResult refused = mote({"init", "pour", "-o", "here"});
    EXPECT_EQ(refused.status, 2);
    EXPECT_TRUE(contains(refused.errors, "here/plate.obj exists"));
    EXPECT_EQ(folder.files("here"), (FileMap{{"plate.obj", "mine"}}));

    EXPECT_EQ(mote({"init", "Pour.yaml", "-o", "here", "--force"}).status, 0);
    EXPECT_EQ(folder.files("here").size(), 6U);
    EXPECT_EQ(mote({"init", "pour", "-o", "here"}).status, 0);
    EXPECT_TRUE(contains(mote({"init", "campfre"}).errors, "did you mean 'campfire'?"));
}

TEST_F(Init, BashCompletesCommandsFlagsAndScenes) {
    const std::string script = mote({"completion"}).printed;
    const auto completed = [&](const std::string& words) {
        Subprocess bash({"bash"});
        bash.send(script + "COMP_WORDS=(" + words +
                  R"(); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _mote; printf %s "${COMPREPLY[*]}")");
        return bash.finish().output;
    };
    EXPECT_EQ(completed("mote we"), "wedge");
    EXPECT_EQ(completed("mote run shot.yaml --re"), "--resume");
    EXPECT_EQ(completed("mote init muz"), "muzzle_flash");
    EXPECT_EQ(completed("mote init -o muz"), "");
}

TEST_F(Init, TheManPageHasEachCommandAndItsFlags) {
    const std::string page = mote({"man"}).printed;
    for (const char* part : {".TH MOTE 1", R"(.SS \&mote diff A B)", R"(\fB\&\-\-threads\fR \fI\&N\fR)",
                             R"(mote info \(aqout/shot/cache/sparks.####.bgeo\(aq)"})
        EXPECT_TRUE(contains(page, part));
}

}  // namespace
}  // namespace mote::test
