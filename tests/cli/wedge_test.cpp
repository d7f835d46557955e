#include "io/images/bitmap_file.hpp"
#include "tests/cli/batch_fixture.hpp"

namespace mote::test {
namespace {

TEST_F(BatchFixture, AWedgeMultipliesAndEachVariantIsAPlainRun) {
    ASSERT_EQ(mote({"wedge", "events.yaml", "--vary", "seed=1,2", "--vary", "emitters.shells.color=[9, 0, 0], '#00f',1",
                    "--frames", "9", "-o", "w"})
                  .status,
              0);
    const auto variants = nlohmann::json::parse(read_file(folder.path() / "w/wedge.json"))["variants"];
    ASSERT_EQ(variants.size(), 6U);
    EXPECT_EQ(variants[3]["folder"], "4_seed_2_color_9_0_0");
    run({"events.yaml", "--set", "seed=2", "--set", "emitters.shells.color=[9, 0, 0]", "--frames", "9"});
    EXPECT_FALSE(folder.files("out/events").empty());
    EXPECT_TRUE(folder.files("w/4_seed_2_color_9_0_0") == folder.files("out/events"));

    const Bitmap sheet = read_bitmap(folder.path() / "w/contact_sheet.png");
    EXPECT_EQ(sheet.width, 3 * 652 + 12);
    const auto brightest = [&](int top, int rows) {
        float most = 0;
        for_each_cell({12, top, 0}, {650, top + rows, 0},
                      [&](const Vec3i& at) { most = max(most, sheet.at(at.x, at.y)[0]); });
        return most;
    };
    EXPECT_GT(brightest(40, 350), 0.1);  // The picture.
    EXPECT_GT(brightest(402, 36), 0.5);  // Its label.
}

TEST_F(BatchFixture, AWedgeChecksFirstAndOutlivesAVariantThatFails) {
    EXPECT_TRUE(
        contains(expect_failure({"wedge", "springs.yaml", "--vary", "emitters.rope.mass=1,-1"}), "must be above 0"));
    EXPECT_TRUE(contains(expect_failure({"wedge", "springs.yaml", "--vary", "seed=1,,2"}), "expected PATH=A,B,C"));
    EXPECT_TRUE(folder.files("out").empty());
    EXPECT_TRUE(contains(expect_failure({"wedge", "springs.yaml", "--set", "forces.tether={stiffness: 1}", "--vary",
                                         "forces.tether.stiffness=1e12,1"}),
                         "1 of 2 variants failed"));
    const FileMap files = folder.files("out/springs");
    EXPECT_TRUE(files.contains("contact_sheet.png") && files.contains("2_stiffness_1/p.0030.ply"));
}

TEST_F(BatchFixture, AWedgeNamesEveryBadValueAndKeepsVariantsApart) {
    const std::string faults = expect_failure({"wedge", "events.yaml", "--vary", "time.substeps=0,2,-1"});
    for (const char* value : {"0", "-1"})
        EXPECT_NE(faults.find(fmt::format("--vary time.substeps={}:", value)), std::string::npos) << faults;
    EXPECT_NE(expect_failure({"wedge", "events.yaml", "--vary", "seed=1,2", "--set",
                              "outputs.up={type: points, path: ../a.#.ply}"})
                  .find("would overwrite the last"),
              std::string::npos);
}

}  // namespace
}  // namespace mote::test
