// Lights, materials, volumes and cameras.

#include <cmath>

#include "tests/render/pictures.hpp"

namespace mote::test {
namespace {

const std::string wall = "planes: {wall: {normal: [0, 0, 1], material: {color: 1}}}\n";

/// A Radiance picture, 4 × 64, of 1 above the horizon and 0 below.
FileMap half_sky() {
    std::string bytes = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 64 +X 4\n";
    for (int i = 0; i < 4 * 64; ++i) bytes += i < 4 * 32 ? "\x80\x80\x80\x81" : std::string(4, '\0');
    return {{"sky.hdr", bytes}};
}

TEST(Lights, PointsFallOffAndSpotsEnd) {
    const Image point = picture(camera() + wall + "lights: {point: {position: [0, 0, 2], intensity: 4}}");
    EXPECT_NEAR(color_at(point).x * pi, 1, 1e-3);
    EXPECT_NEAR(mean_around(point, 0, 1, 330) * pi, std::pow(2 / 2.5, 3), 1e-3);
    const Image spot =
        picture(camera() + wall + "lights: {spot: {position: [0, 0, 2], look_at: [0, 0, 0], intensity: 4, angle: 30}}");
    EXPECT_NEAR(color_at(spot).x * pi, 1, 1e-3);
    EXPECT_EQ(color_at(spot, 300).x, 0);
}

TEST(Lights, HalfASkyGivesHalfTheLightAndTurns) {
    for (const auto& [rotation, light] :
         std::map<std::string, double>{{"[0, 0, 0]", 0.5}, {"[90, 0, 0]", 1}, {"[-90, 0, 0]", 0}}) {
        const Image image =
            picture(camera() + wall +
                        fmt::format("render: {{samples: 4}}\nlights: {{environment: {{file: sky.hdr, rotation: {}}}}}",
                                    rotation),
                    half_sky());
        EXPECT_NEAR(mean_around(image, 0, 40), light, 0.01) << rotation;
    }
}

TEST(Lights, ASmallSunInASkyGivesNoNoise) {
    std::string bytes = "#?RADIANCE\n\n-Y 256 +X 512\n" + std::string(std::size_t{4} * 256 * 512, '\0');
    bytes.replace(bytes.size() - std::size_t{4} * 128 * 512, 4, "\x80\x80\x80\x8f");  // 2¹⁴, in one pixel along +Z.
    const Image image = picture(camera() + wall + "lights: {environment: {file: sky.hdr}}", {{"sky.hdr", bytes}});
    for (int x = 0; x < 360; ++x) ASSERT_NEAR(color_at(image, x).x, 16384 * square(pi / 256) / pi, 0.01);
}

TEST(Materials, WhiteOnesVanishInAWhiteFurnace) {
    for (const std::string material : {"", "specular: 1", "metallic: 1, roughness: 0", "metallic: 1, roughness: 0.7",
                                       "transmission: 1, roughness: 0"}) {
        const Image image =
            picture(camera() + one("radius: 0.5") +
                    "render: {samples: 4}\nlights: {environment: {}}\nlooks: {surface: {material: {color: 1, " +
                    material + "}}}");
        EXPECT_NEAR(mean_around(image, 0, 25), 1, 0.02) << material;
        EXPECT_EQ(color_at(image, 0, 0), Vec3f{});
    }
}

TEST(Materials, AGlassBallTurnsTheSkyOverAndAMirrorDoesNot) {
    const auto ball = [](const std::string& material) {
        return picture(
            camera() + one("radius: 0.5") +
                "lights: {environment: {file: sky.hdr}}\nlooks: {surface: {material: {color: 1, roughness: 0, " +
                material + "}}}",
            half_sky());
    };
    const Image glass = ball("transmission: 1");
    EXPECT_GT(mean_around(glass, 0, 4, 180, 140), square(0.96));
    EXPECT_LT(mean_around(glass, 0, 4, 180, 100), 0.1);
    const Image mirror = ball("metallic: 1");
    EXPECT_NEAR(mean_around(mirror, 0, 4, 180, 100), 1, 0.01);
    EXPECT_NEAR(mean_around(mirror, 0, 4, 180, 140), 0, 0.01);
}

TEST(Materials, BouncesSumAsAGeometricSeries) {
    const Image image =
        picture(camera() + "render: {samples: 1, bounces: 3}\n" +
                "colliders: {room: {shape: {type: sphere, radius: 9}, material: {color: 0.6, emission: 1}}}");
    EXPECT_NEAR(middle(image, 0, 100), 1 + 0.6 + 0.36 + 0.216, 0.01);
}

TEST(ColliderVector, RoundOnesShowTheirOutlinesAndBlur) {
    const auto area = [](const std::string& settings) {
        return Moments(picture(clock(0) +
                               "camera: {position: [0, 0, 5000], focal_length: 50000, resolution: [360, 240]}\n" +
                               "colliders: {c: {material: {color: 0, emission: 1}, " + settings + "}}"));
    };
    EXPECT_NEAR(area("shape: {type: cylinder, radius: 0.3}").light, 6000, 10);
    EXPECT_NEAR(area("shape: {type: capsule, radius: 0.3}").light, 6000 + 900 * pi, 10);
    const Moments moving = area("shape: box, position: {keys: {-1: [-48, 0, 0], 1: [48, 0, 0]}}");
    EXPECT_NEAR(moving.light, 10000, 30);
    EXPECT_NEAR(moving.variance.x, 2 * 10000.0 / 12, 15);
}

/// Through the middle of a lone ball of radius 1: the integral of min(kernel, 1).
double ball_thickness() {
    return 4 * mean(10000, [](std::size_t i) {
               return min(std::pow((4 - square((static_cast<double>(i) + 0.5) / 5000)) / 3, 3), 1.0);
           });
}

TEST(VolumeLook, FollowsBeerLambertWithOpacityAndColour) {
    const double depth = 2 * 0.5 * 0.3 * ball_thickness();
    const Image image = picture(camera() + one("radius: 0.3, opacity: 0.5, color: [1, 0.5, 0]") +
                                "looks: {volume: {extinction: 2, emission: 6}}");
    const double alpha = 1 - std::exp(-depth);
    EXPECT_NEAR(image.at(180, 120)[3], alpha, 0.003);
    EXPECT_TRUE(is_near(color_at(image), Vec3{3, 1.5, 0} * alpha, 0.01));
}

TEST(VolumeLook, ScattersOnceInItsOwnShadow) {
    const double depth = 2 * 0.3 * ball_thickness();
    for (const double g : {0.0, -0.5}) {
        const Image image = picture(camera() + one("radius: 0.3") + head_on +
                                    fmt::format("looks: {{volume: {{extinction: 2, anisotropy: {}}}}}", g));
        EXPECT_NEAR(color_at(image).x / ((1 - g) / square(1 + g) / 8 * (1 - std::exp(-2 * depth))), 1, 0.03) << g;
    }
}

TEST(VolumeLook, AFarLampShadowsItAsASunDoes) {
    const std::string ball = camera() + one("radius: 0.3") + "looks: {volume: {extinction: 5}}\n";
    const Image lamp = picture(ball + "lights: {point: {position: [0, 0, 1e7], intensity: 3.14159e14}}");
    EXPECT_NEAR(color_at(lamp).x / color_at(picture(ball + head_on)).x, 1, 0.01);
}

TEST(VolumeLook, DimsOnlyWhatIsInOrBehindIt) {
    const std::string fog =
        camera() + "looks: {volume: {extinction: 2, color: 0, emitters: [fog]}, points: {emitters: [a]}}\n";
    const std::string ball = "emitters: {fog: {burst: 1, radius: 0.3}, a: {burst: 1, radius: 0.1, ";
    const double half = std::exp(-0.3 * ball_thickness());
    for (const auto& [z, left] : std::map<int, double>{{1, 1}, {0, half}, {-1, half * half}})
        EXPECT_NEAR(color_at(picture(fog + ball + fmt::format("position: [0, 0, {}]}}}}", z))).x, left, 0.01) << z;
    const Image cut = picture(fog + ball + "position: [9, 0, 0]}}\nplanes: {p: {normal: [0, 0, 1], holdout: true}}");
    EXPECT_NEAR(cut.at(180, 120)[3], 1 - half, 0.01);
}

TEST(VolumeLook, KeepsTheMassOfSpecksSmallerThanAVoxel) {
    // Each holds 4π ∫ min(kernel, 1) r² dr.
    const double each = 8 * pi * mean(10000, [](std::size_t i) {
                            const double r = (static_cast<double>(i) + 0.5) / 5000;
                            return r * r * min(std::pow((4 - r * r) / 3, 3), 1.0);
                        });
    const Image image = picture(camera() +
                                "emitters: {a: {shape: box, burst: 100000, radius: 0.002}}\nlooks: {volume: "
                                "{extinction: 0, emission: 1, voxel_size: 0.03}}");
    EXPECT_NEAR(mean_around(image, 0, 20) / (1e5 * 8e-9 * each), 1, 0.03);
}

TEST(VolumeLook, AStrayCoarsensNothing) {
    const Image image =
        picture(camera() + "looks: {volume: {color: 0}}\n" +
                "emitters: {a: {burst: 1, radius: 0.3}, b: {burst: 1, position: [300, 300, 300], radius: 0.001}}");
    EXPECT_NEAR(image.at(180, 120)[3], 1 - std::exp(-0.3 * ball_thickness()), 0.003);
}

TEST(Layers, DescribeTheNearestThing) {
    const Image image = picture(camera() + head_on + "looks: {surface: {emitters: [a]}, points: {emitters: [b]}}\n" +
                                "emitters: {a: {burst: 1, radius: 0.5, velocity: [2.4, 1.2, 0]}, b: {burst: 1, "
                                "position: [1, 0, 0], radius: 0.1, velocity: [0, -2.4, 0]}}");
    const std::size_t middle = image.index_of(180, 120);
    EXPECT_TRUE(is_near(Vec3f{image.motion[middle][0], image.motion[middle][1], image.depth[middle]},
                        {50 / 4.5, 25 / 4.5, 4.5}, 0.01));
    EXPECT_NEAR(image.normal[middle].z, 1, 1e-3);
    EXPECT_NEAR(image.motion[image.index_of(280, 120)][1], -10, 1e-4);
}

TEST(Camera, FollowsAChanTrack) {
    // Between its lines it turns through 90°, from +X. The field of view makes the focal length 120 px.
    const FileMap track{{"c.chan", "# frame\r\n-1 5 0 0 0 80 0 90\r\n\r\n1 5 0 0 0 -260 0 90\r\n"}};
    const std::string scene =
        clock(0) + "camera: {file: c.chan, resolution: [360, 240], shutter: 0}\n" + one("position: [0, 1, -2]");
    EXPECT_TRUE(is_near(Moments(picture(scene, track)).centre, {228, 96, 0}, 0.02));
    for (const auto& [text, message] :
         FileMap{{"0 1 2 3 4 5", "c.chan:1: has 6 numbers"},
                 {"0 0 0 0 0 0 0\n0 0 0 0 0 0 0", "c.chan:2: frame 0 does not come after"},
                 {"0 0 0 x 0 0 0", "'x' is not a finite number"},
                 {"7 0 0 0 0 0 0\n8 0 0 0 0 0 0", "none of the scene's frames"}})
        EXPECT_TRUE(contains(scene_errors(scene, {{"c.chan", text}}), message));
}

TEST(Camera, BlursASurfaceAsItDoesAPoint) {
    const Moments image(picture(camera("shutter: 0, f_stop: 0.25, focus_distance: 2") + one("radius: 0.1") +
                                "looks: {surface: {material: {emission: 1}}}"));
    EXPECT_NEAR(image.variance.y, (100 + 225) / 4.0, 2);
}

// At the fine volume's own step, the coarse one would take 40,000 samples a pixel.
TEST(Volumes, ACoarseOneLooksTheSameBesideAFarFinerOne) {
    const FileMap files{{"fog.vdb", fog_box(Vec3i::all(-20), Vec3i::all(20), 0.1)},
                        {"wisp.vdb", fog_box({0, 0, 0}, {3, 3, 3}, 1e-4)}};
    for (const int bounces : {0, 1}) {
        const auto render = [&](const std::string& wisp) {
            return picture(small_camera() + head_on + one("position: [0, 99, 0]") +
                               fmt::format("render: {{bounces: {}}}\n", bounces) +
                               "planes: {wall: {point: [0, 0, -1], normal: [0, 1, 2], material: {color: 0.5}}}\n" +
                               fmt::format("looks: {{fog: {{type: volume, file: fog.vdb, extinction: 0.4}}{}}}", wisp),
                           files);
        };
        const Image alone = render("");
        const Image both = render(", wisp: {type: volume, file: wisp.vdb}");
        for (const int y : {10, 40, 70})
            EXPECT_NEAR(mean_around(both, 0, 8, 60, y) / mean_around(alone, 0, 8, 60, y), 1, 0.03) << bounces << y;
    }
}

}  // namespace
}  // namespace mote::test
