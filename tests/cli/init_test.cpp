#include "io/files/subprocess.hpp"
#include "shot/scene/gallery.hpp"
#include "tests/cli/cli_fixture.hpp"

namespace mote::test {
namespace {

using Init = CliFixture;

class Gallery : public CliFixture, public testing::WithParamInterface<GalleryScene> {};

TEST_P(Gallery, RunsAloneWithoutWarnings) {
    const std::string& name = GetParam().name;
    const std::string scene = name + ".yaml";
    ASSERT_EQ(mote({"init", name.c_str()}).status, 0);
    EXPECT_EQ(read_file(folder.path() / scene),
              "# yaml-language-server: $schema=mote.schema.json\n" + read_file(MOTE_SOURCE_DIR "/scenes/" + scene));
    const CommandResult run = mote({"run", scene.c_str(), "--frames", "3", "--set", "camera.resolution=[64, 36]"});
    EXPECT_EQ(run.status, 0) << run.errors;
    EXPECT_FALSE(contains(run.errors, "warning"));
    EXPECT_TRUE(std::filesystem::exists(folder.path() / "out" / name / (name + ".mp4")));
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
                     fmt::format("extends: {{file: '{}/scenes/{}.yaml', position: [3, 0, 1], scale: 2.5, delay: 0.1}}",
                                 MOTE_SOURCE_DIR, scene.name));
        EXPECT_EQ(mote({"check", "shot.yaml"}).errors, "") << scene.name;
    }
}

TEST_F(Init, KeepsAFileThatHasBeenChanged) {
    folder.write("here/plate.obj", "mine");
    const CommandResult refused = mote({"init", "pour", "-o", "here"});
    EXPECT_EQ(refused.status, 2);
    EXPECT_TRUE(contains(refused.errors, "here/plate.obj exists"));
    EXPECT_EQ(folder.files("here"), (FileMap{{"plate.obj", "mine"}}));

    EXPECT_EQ(mote({"init", "Pour.yaml", "-o", "here", "--force"}).status, 0);
    EXPECT_EQ(folder.files("here").size(), 4U);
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
