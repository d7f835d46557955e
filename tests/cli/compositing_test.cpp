// What a compositor takes from a run: caught shadows, plates, layers, deep images and colour spaces.

#include <bit>
#include <nlohmann/json.hpp>

#include "io/images/exr_writer.hpp"
#include "io/images/image_file.hpp"
#include "render/film/cryptomatte.hpp"
#include "tests/cli/cli_fixture.hpp"
#include "tests/render/pictures.hpp"

namespace mote::test {
namespace {

/// One Radiance pixel of 0.5.
const std::string grey_plate = "#?RADIANCE\n\n-Y 1 +X 1\n\x80\x80\x80\x80";

/// A config with one view that halves the light, and one that leaves it alone.
const std::string halving_config = R"(ocio_profile_version: 2
roles: {default: lin_rec709, scene_linear: lin_rec709}
displays:
  Monitor:
    - !<View> {name: Half, colorspace: halved}
    - !<View> {name: Plain, colorspace: lin_rec709}
colorspaces:
  - !<ColorSpace> {name: lin_rec709}
  - !<ColorSpace>
    name: halved
    from_scene_reference: !<MatrixTransform> {matrix: [0.5, 0, 0, 0, 0, 0.5, 0, 0, 0, 0, 0.5, 0, 0, 0, 0, 1]}
)";

/// A black ball hides one of two equal suns from the middle of a wall that catches shadows.
const std::string caught_shadow = small_camera() + one("position: [-1, 0, 1], radius: 0.3") + R"(
looks: {surface: {material: {color: 0}}}
planes: {wall: {normal: [0, 0, 1], holdout: shadow}}
lights: {left: {type: sun, direction: [1, 0, -1]}, right: {type: sun, direction: [-1, 0, -1]}}
)";

/// Something of each kind, with all the ways in which light passes between them.
const std::string mixed_shot = small_camera("position: [0, 1, 5]") + R"(
emitters:
  drop: {burst: 1, position: [-0.8, 0.4, 0], radius: 0.4}
  smoke: {shape: {type: sphere, radius: 0.3}, position: [0.7, 0.5, 0], burst: 300, radius: 0.08, velocity: [1, 0, 0]}
  dust: {shape: {type: sphere, radius: 0.4}, position: [0, 0.6, 0.5], burst: 500, radius: 0.01}
  ember: {burst: 1, position: [1, 0.01, 1], radius: 0.15}
  sparks: {shape: box, position: [0, 0.6, 0], burst: 50, radius: 0.01, velocity: [0, 2, 0], color: [20, 8, 1]}
looks:
  water: {type: surface, emitters: [drop], material: {color: 1, transmission: 1, roughness: 0}}
  fog: {type: volume, emitters: [smoke], extinction: 4, emission: 0.2}
  specks: {type: points, emitters: [dust], lit: true, blend: over}
  glow: {type: points, emitters: [sparks, ember]}
planes: {floor: {material: {color: 0.5}}}
colliders: {rock: {shape: sphere, position: [2, 0, -3], material: {color: 0.5}}}
lights: {key: {type: sun, direction: [1, -2, -1]}, fill: {type: environment, color: [0.1, 0.2, 0.4]}}
)";

class Compositing : public CliFixture {
protected:
    CommandResult run(const std::string& scene, const std::vector<const char*>& flags = {}) const {
        folder.write("shot.yaml", scene);
        return mote(joined({"run", "shot.yaml", "-o", "out", "--overwrite"}, flags));
    }

    void render(const std::string& scene, const std::vector<const char*>& flags = {}) const {
        const CommandResult finished = run(scene, flags);
        ASSERT_EQ(finished.status, 0) << finished.errors;
    }

    ImageFile::Part read(const std::string& name) const {
        return read_image_file(folder.path() / "out" / name).parts.at(0);
    }

    static double value(const ImageFile::Part& part, const std::string& channel, int x = 60, int y = 40) {
        const ImageFile::Channel* const found = part.find(channel);
        if (found == nullptr) throw Error("there is no channel {}", channel);
        double result = 0;
        part.read_row(*found, x, y, {&result, 1});
        return result;
    }

    /// Returns the greatest size of `difference(x, y)` over the picture.
    static double worst(const std::function<double(int, int)>& difference) {
        double greatest = 0;
        for_each_cell({0, 0, 0}, {119, 79, 0},
                      [&](const Vec3i& at) { greatest = max(greatest, std::abs(difference(at.x, at.y))); });
        return greatest;
    }
};

TEST_F(Compositing, ACaughtShadowIsAlphaAndDarkensThePlateButNotTheExr) {
    folder.write("plate.hdr", grey_plate);
    folder.write("config.ocio", halving_config);
    for (const int bounces : {0, 2}) {
        render(caught_shadow + fmt::format("render: {{plate: plate.hdr, bounces: {}}}\n", bounces) +
               "outputs: {image: {path: i.exr}, png: {type: image, path: i.png, view: {config: config.ocio, view: "
               "Plain}}}");
        const ImageFile::Part exr = read("i.exr");
        EXPECT_NEAR(value(exr, "A"), 0.5, 0.01);
        EXPECT_EQ(value(exr, "A", 110), 0);
        EXPECT_EQ(worst([&](int x, int y) { return value(exr, "R", x, y); }), 0);
        EXPECT_NEAR(value(read("i.png"), "G"), 0.25, 0.01);
        EXPECT_NEAR(value(read("i.png"), "G", 110), 0.5, 0.01);
    }
}

TEST_F(Compositing, ThePlateHidesTheSkyAndShowsThroughGlass) {
    folder.write("plate.hdr", grey_plate);
    folder.write("config.ocio", halving_config);
    render(small_camera() + one("radius: 0.5") +
           R"(looks: {surface: {material: {color: 1, transmission: 1, roughness: 0, ior: 1.1}}}
planes: {wall: {point: [0, 0, -2], normal: [0, 0, 1], holdout: true}}
lights: {environment: {color: 0.3, visible: true}}
render: {plate: plate.hdr}
outputs: {image: {path: i.png, view: {config: config.ocio, view: Plain}}})");
    for (const int x : {60, 110}) EXPECT_NEAR(value(read("i.png"), "G", x), 0.5, 0.01) << x;
}

TEST_F(Compositing, ASequenceOfPlatesGivesItsFirstWarningAndCountsTheRest) {
    Bitmap plate = Bitmap::blank(2, 1);
    for (int frame = 0; frame < 4; ++frame) {
        plate.pixels[1][0] = frame > 0 ? std::nanf("") : 0;
        StagedFile file(folder.path() / fmt::format("plate.{}.exr", frame));
        write_exr(plate, {}, {ExrPrecision::single}, file);
        file.commit();
    }
    folder.write("shot.yaml", small_camera() + one("radius: 0.5") +
                                  "render: {plate: plate.#.exr}\noutputs: {image: {path: i.#.png}}");
    for (const char* command : {"check", "run"}) {
        const std::string errors = mote({command, "shot.yaml", "--set", "time.frames=[0, 3]"}).errors;
        EXPECT_TRUE(contains(errors, "plate.1.exr: has 1 pixel that is not finite"));
        EXPECT_TRUE(contains(errors, "the plate has warnings in 2 later frames"));
    }
}

TEST_F(Compositing, AContactSheetShowsThePlateThroughTheView) {
    folder.write("plate.hdr", grey_plate);
    folder.write("config.ocio", halving_config);
    folder.write(
        "shot.yaml",
        caught_shadow + "render: {plate: plate.hdr}\noutputs: {image: {path: i.png, view: {config: config.ocio}}}");
    ASSERT_EQ(mote({"wedge", "shot.yaml", "-o", "out", "--vary", "seed=1,2"}).status, 0);
    EXPECT_NEAR(value(read("contact_sheet.png"), "G", 600, 100), 0.25, 0.01);
}

TEST_F(Compositing, AViewComesFromTheConfigOrTheVariable) {
    folder.write("config.ocio", halving_config);
    folder.write("shot.yaml", small_camera() + one("radius: 0.5, color: 0.8") +
                                  "outputs: {image: {path: i.png, view: {config: $OCIO}}}");
    const std::vector<const char*> command{"run", "shot.yaml", "-o", "out"};
    EXPECT_TRUE(contains(mote(command, [] { unsetenv("OCIO"); }).errors, "that environment variable is not set"));
    ASSERT_EQ(mote(command, [] { setenv("OCIO", "config.ocio", 1); }).status, 0);
    EXPECT_NEAR(value(read("i.png"), "R"), 0.4, 0.005);
}

TEST_F(Compositing, AMissingOrBadPlateConfigOrViewStopsTheRunBeforeAnyWork) {
    folder.write("config.ocio", halving_config);
    folder.write("broken.ocio", "displays: [");
    folder.write("plate.0000.hdr", grey_plate);
    folder.write("cut.0000.hdr", grey_plate);
    folder.write("cut.0001.hdr", "#?RADIANCE\n\n-Y 9 +X 9\n");
    const std::string scene = clock(1) + "camera: {resolution: [60, 40], position: [0, 0, 5]}\n" + one("") +
                              "outputs: {image: {path: i.#.png}}\n";
    for (const auto& [setting, message] : FileMap{{"render.plate=gone.hdr", "gone.hdr"},
                                                  {"render.plate=plate.####.hdr", "plate.0001.hdr"},
                                                  {"render.plate=cut.####.hdr", "cut.0001.hdr"},
                                                  {"outputs.image.view={config: gone.ocio}", "gone.ocio"},
                                                  {"outputs.image.view={config: broken.ocio}", "broken.ocio"},
                                                  {"outputs.image.view={config: config.ocio, display: TV}", "Monitor"},
                                                  {"outputs.image.view={config: config.ocio, view: Hlaf}", "Half"}}) {
        const CommandResult finished = run(scene, {"--set", setting.c_str()});
        EXPECT_EQ(finished.status, 2) << setting;
        EXPECT_TRUE(contains(finished.errors, message));
        EXPECT_TRUE(folder.files("out").empty()) << setting;
    }
}

TEST_F(Compositing, LightLayersAddUpToThePicture) {
    for (const char* settings : {"bounces: 0", "bounces: 4", "bounces: 4, denoise: true"}) {
        render(mixed_shot + fmt::format("render: {{samples: 16, {}}}\n", settings) +
               "outputs: {image: {path: i.exr, precision: float, layers: [lights, albedo]}}");
        const ImageFile::Part exr = read("i.exr");
        EXPECT_LT(worst([&](int x, int y) {
                      return value(exr, "key.G", x, y) + value(exr, "fill.G", x, y) + value(exr, "emission.G", x, y) -
                             value(exr, "G", x, y);
                  }),
                  2e-3)
            << settings;
        EXPECT_NEAR(value(exr, "key.R", 10, 75), 0.5 / pi * 2 / std::sqrt(6), 0.01) << settings;
        EXPECT_NEAR(value(exr, "albedo.R", 10, 75), 0.5, 1e-3) << settings;
    }
}

TEST_F(Compositing, CryptomatteNamesEmittersAndObstacles) {
    EXPECT_EQ(cryptomatte_hash("bunny"), 0x13851a76U);  // The example of Cryptomatte's specification.
    render(mixed_shot + "outputs: {image: {path: i.exr, precision: float, layers: [cryptomatte]}}");
    const ImageFile::Part exr = read("i.exr");
    const auto id_at = [&](int x, int y) {
        return std::bit_cast<std::uint32_t>(static_cast<float>(value(exr, "CryptoObject00.R", x, y)));
    };
    EXPECT_EQ(id_at(10, 75), cryptomatte_hash("floor"));
    EXPECT_EQ(id_at(34, 27), cryptomatte_hash("drop"));
    EXPECT_EQ(id_at(84, 24), cryptomatte_hash("smoke"));
    EXPECT_TRUE(contains(read_file(folder.path() / "out/i.exr"),
                         fmt::format("\"floor\":\"{:08x}\"", cryptomatte_hash("floor"))));
}

TEST_F(Compositing, ADeepImageFlattensToTheFlatOneAndIsCompared) {
    const std::string outputs =
        "outputs: {image: {path: i.exr, precision: float}, deep: {type: image, path: d.exr, deep: true}}\n";
    render(mixed_shot + outputs + "render: {samples: 4, bounces: 2}");
    const ImageFile::Part flat = read("i.exr");
    const ImageFile::Part deep = read("d.exr");
    for (const char* channel : {"G", "A"})
        EXPECT_LT(worst([&](int x, int y) {
                      return (value(deep, channel, x, y) - value(flat, channel, x, y)) /
                             (1 + value(flat, channel, x, y));
                  }),
                  3e-3);

    const auto pair_at = [&](double far) {
        return small_camera() + outputs + "looks: {points: {blend: over}}\n" +
               fmt::format(
                   "emitters: {{a: {{burst: 1, position: [0, 0, 1], radius: 0.3, opacity: 0.5}}, "
                   "b: {{burst: 1, position: [0, 0, {}], radius: {}}}}}",
                   5 - far, far / 10);
    };
    render(pair_at(6));
    const ImageFile::Part pair = read("d.exr");
    std::vector<double> depths;
    pair.read_samples(*pair.find("Z"), 60, 40, depths);
    EXPECT_EQ(depths, (std::vector<double>{4, 6}));
    EXPECT_TRUE(contains(mote({"info", "out/d.exr"}).printed, "deep"));

    // The flat picture is the same with the far ball further off, and the deep one is not.
    std::filesystem::rename(folder.path() / "out", folder.path() / "before");
    render(pair_at(7));
    EXPECT_EQ(mote({"diff", "before/i.exr", "out/i.exr", "--tolerance", "1e-3"}).status, 0);
    EXPECT_EQ(mote({"diff", "before/d.exr", "out/d.exr", "--tolerance", "1e-3", "--report", "report"}).status, 1);
    EXPECT_EQ(mote({"diff", "out/d.exr", "out/d.exr"}).status, 0);
}

TEST_F(Compositing, AcesCgIsConvertedAndTagged) {
    render(small_camera() + one("radius: 0.5, color: [1, 0, 0]") +
           "outputs: {image: {path: i.exr, primaries: acescg}}");
    const ImageFile::Part exr = read("i.exr");
    EXPECT_TRUE(is_near(Vec3{value(exr, "R"), value(exr, "G"), value(exr, "B")}, {0.6131, 0.0702, 0.0206}, 1e-3));
    EXPECT_NEAR(exr.primaries.xy[0], 0.713, 1e-3);
}

TEST_F(Compositing, ThreadsAndLayersChangeNoByteOfThePicture) {
    const std::string scene = mixed_shot + "render: {samples: 16, bounces: 4, denoise: true}\n";
    const std::string outputs =
        "outputs: {image: {path: i.exr, precision: float}, deep: {type: image, path: d.exr, deep: true}, "
        "all: {type: image, path: a.exr, layers: [lights, albedo, cryptomatte]}}";
    render(scene + outputs, {"--threads", "1"});
    const FileMap alone = folder.files("out");
    render(scene + outputs, {"--threads", "5"});
    EXPECT_TRUE(folder.files("out") == alone);
    render(scene + outputs, {"--only", "image"});
    EXPECT_TRUE(folder.files("out") == alone);
}

TEST_F(Compositing, TheDenoiserAndDeepImagesKeepToTheMemoryLimit) {
    const std::string scene = clock(0) + "camera: {resolution: [2000, 2000], position: [0, 1, 5]}\n" + one("") +
                              "planes: {floor: {material: {}}}\nlights: {sun: {}}\n";
    for (const char* more :
         {"render: {denoise: true}\noutputs: {image: {path: i.exr}}", "outputs: {image: {path: i.exr, deep: true}}"}) {
        const CommandResult finished = run(scene + more, {"--memory-limit", "300M"});
        EXPECT_EQ(finished.status, 2);
        EXPECT_TRUE(contains(finished.errors, "lower 'camera.resolution'"));
    }
}

}  // namespace
}  // namespace mote::test
