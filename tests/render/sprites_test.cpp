#include <cmath>

#include "io/images/png_writer.hpp"
#include "tests/render/pictures.hpp"

namespace mote::test {
namespace {

/// 64 × 64, with the colour and alpha that `texel(x, y)` gives.
FileMap png(const std::function<std::array<std::uint8_t, 4>(int, int)>& texel) {
    DisplayImage image{64, 64, 4, {}};
    for (int i = 0; i < 64 * 64; ++i) std::ranges::copy(texel(i % 64, i / 64), std::back_inserter(image.bytes));
    const TempFolder folder;
    StagedFile file(folder.path() / "t.png", folder.path());
    write_png(image, file);
    file.commit();
    return folder.files("");
}

TEST(Sprites, BlendAsTheirFormulasSay) {
    const std::map<std::string, Float4> results{{"add", Float4{0.5F, 0.8F, 0.9F, 0}},
                                                {"over", Float4{0.3F, 0.6F, 0.7F, 0.5F}},
                                                {"premultiplied", Float4{0.3F, 0.6F, 0.7F, 0.5F}},
                                                {"multiply", Float4{0.24F, 0.36F, 0.4F, 0}},
                                                {"subtract", Float4{0.3F, 0, 0, 0}},
                                                {"negate", Float4{0.5F, 0.6F, 0.5F, 0}}};
    for (const auto& [blend, result] : results) {
        for (const char* look : {"points", "billboards"}) {
            const Image image =
                picture(camera() + one("radius: 0.3, color: [0.2, 0.8, 1], opacity: 0.5") +
                        fmt::format("render: {{background: 0.4}}\nlooks: {{{}: {{blend: {}}}}}", look, blend));
            EXPECT_TRUE(is_near(color_at(image), rgb_of(result).as<double>(), 1e-5)) << blend;
            EXPECT_FLOAT_EQ(image.at(180, 120)[3], result[3]) << blend;
        }
    }
}

TEST(Sprites, AreSortedAcrossLooksWhoseLayersAddUp) {
    const Image image = picture(camera() + R"(emitters:
  near: {burst: 1, position: [0, 0, 1], radius: 0.3, color: [1, 0, 0], opacity: 0.5}
  far: {burst: 1, position: [0, 0, -1], radius: 0.3, color: [0, 0, 1]}
  middle: {burst: 1, radius: 0.3, color: [0, 1, 0]}
looks: {billboards: {emitters: [near, far]}, points: {emitters: [middle]}})");
    EXPECT_TRUE(is_near(color_at(image), {0.5, 0.5, 0.5}, 1e-5));
    EXPECT_TRUE(is_near(color_at(image.looks[0].bitmap), {0.5, 0, 0.5}, 1e-5));
    EXPECT_TRUE(is_near(color_at(image.looks[1].bitmap), {0, 0.5, 0}, 1e-5));
}

TEST(Sprites, OutOfFocusKeepTheirLight) {
    // The circle of confusion's radius is 100 mm × 500 px × (1/2 − 1/5) / m = 15 px.
    for (const double pixels : {0.3, 4.0, 15.0, 40.0}) {
        for (const bool is_square : {false, true}) {
            const Moments image(picture(
                camera("shutter: 0, f_stop: 0.25, focus_distance: 2") + one(fmt::format("radius: {}", pixels / 100)) +
                fmt::format("looks: {{{}: {{blend: add}}}}", is_square ? "billboards" : "points")));
            EXPECT_NEAR(image.light / square(pixels) / (is_square ? 4 : pi), 1, 0.01) << pixels;
            EXPECT_NEAR(image.variance.x / (square(15.0) / 4 + square(pixels) / (is_square ? 3 : 4)), 1, 0.09)
                << pixels;
        }
    }
}

TEST(Sprites, TwoOpaqueOnesInStepBlurAsOne) {
    const Image image = picture(camera("shutter: 0.5") + "render: {samples: 64}\nlooks: {points: {blend: over}}\n" +
                                "emitters: {a: {burst: 2, radius: 0.25, velocity: [48, 0, 0]}}");
    EXPECT_NEAR(mean_around(image, 3, 2), 0.5, 0.02);
}

TEST(Sprites, OnAFloorShineWhollyAtAnySamples) {
    for (int step = 0; step < 8; ++step) {
        const Moments image(picture(camera() + one(fmt::format("radius: 0.003, position: [0, -0.8, {}]", step * 0.01)) +
                                    "render: {samples: 2}\nplanes: {floor: {point: [0, -0.8, 0], holdout: true}}"));
        EXPECT_NEAR(image.light / (pi * square(1.5 / (5 - step * 0.01))), 1, 1e-3);
    }
}

TEST(Sprites, BehindAnEdgeDoNotDimWhatIsBeforeThem) {
    // Half of the column at x = 180.5 sees a red wall, and half an opaque green disc behind it.
    const Image image =
        picture(camera() + one("radius: 1, position: [0, 0, -1], color: [0, 1, 0]") + R"(render: {samples: 256}
looks: {points: {blend: over}}
colliders: {wall: {shape: rectangle, rotation: [90, 0, 0], position: [0.505, 0, 0], material: {color: 0, emission: [1, 0, 0]}}})");
    EXPECT_TRUE(is_near(color_at(image), {0.5, 0.5, 0}, 0.01));
}

TEST(Billboards, ShowATextureUprightTurnedAndShifted) {
    const FileMap corner = png([](int x, int y) {
        return x >= 32 && y < 32 ? std::array<std::uint8_t, 4>{128, 0, 0, 255}
                                 : std::array<std::uint8_t, 4>{0, 255, 0, 0};
    });
    const Image upright = picture(camera() + one("radius: 0.5") + "looks: {billboards: {texture: t.png}}", corner);
    EXPECT_NEAR(Moments(upright).alpha, 2500, 10);
    EXPECT_TRUE(is_near(Moments(upright).centre, {205, 95, 0}, 0.1));
    EXPECT_TRUE(is_near(color_at(upright, 205, 95), {0.2159, 0, 0}, 1e-4));

    const Image turned = picture(camera() + one("radius: 0.5, angle: 90, color: 0.5") +
                                     "looks: {billboards: {texture: t.png, hue_shift: 120, blend_amount: 0}}",
                                 corner);
    EXPECT_TRUE(is_near(color_at(turned, 155, 95), {0, 0.2159, 0}, 1e-4));
}

TEST(Billboards, FilterAFineTexture) {
    const FileMap checks = png([](int x, int y) {
        return std::array<std::uint8_t, 4>{static_cast<std::uint8_t>((x + y) % 2 * 255), 0, 0, 255};
    });
    const Image image =
        picture(camera() + one("radius: 0.07, angle: 20") + "looks: {billboards: {texture: t.png}}", checks);
    for (int x = 177; x < 183; ++x) EXPECT_NEAR(color_at(image, x).x, 0.5, 1e-3);
}

TEST(Billboards, PlayAFlipbook) {
    // Frame n is red, with an alpha of n / 3.
    const FileMap sheet = png([](int x, int y) {
        return std::array<std::uint8_t, 4>{255, 0, 0, static_cast<std::uint8_t>(85 * (x / 32 + y / 32 * 2))};
    });
    for (const auto& [book, frame] :
         std::map<std::string, double>{{"", 1.8}, {"crossfade: false", 2}, {"fps: 8.5, crossfade: false", 1}}) {
        const Image image =
            picture(camera() + one("radius: 0.5, start: -0.6, lifetime: 1") +
                        "looks: {billboards: {texture: t.png, flipbook: {columns: 2, rows: 2, " + book + "}}}",
                    sheet);
        EXPECT_NEAR(color_at(image).x, frame / 3, 1e-4) << book;
    }
}

TEST(Billboards, StretchAndFlatten) {
    const Moments stretched(
        picture(camera() + one("radius: 0.05, velocity: [2.4, 3.2, 9]") + "looks: {billboards: {stretch: 0.2}}"));
    EXPECT_NEAR(stretched.alpha, 10 * 90, 3);
    EXPECT_NEAR(stretched.variance.x + stretched.variance.y, (100.0 + 8100) / 12, 3);
    // Lying level 1 m under the lens and 5 m away, its depth shows at a fifth.
    EXPECT_NEAR(
        Moments(picture(camera() + one("radius: 0.2, position: [0, -1, 0]") + "looks: {billboards: {flatten: 1}}"))
            .alpha,
        40 * 8, 2);
}

TEST(Billboards, ARippleShowsOnAFloorButNotOverWhatStandsOnIt) {
    const Image image = picture(camera() + one("radius: 1, position: [0, -1, 0]") + R"(looks: {billboards: {flatten: 1}}
planes: {floor: {point: [0, -1, 0], holdout: true}}
colliders: {post: {shape: {type: box, size: [0.2, 2, 0.2]}, holdout: true}})");
    EXPECT_NEAR(image.at(180, 236)[3], 1, 1e-3);
    EXPECT_NEAR(image.at(150, 208)[3], 1, 1e-3);
    EXPECT_EQ(image.at(180, 208)[3], 0);
}

TEST(LitSprites, BlurTheirShadows) {
    // A disc 0.4 m wide covers the middle of its 2 m way for a fifth of the time.
    const Image image =
        picture(camera("shutter: 0.5") + one("radius: 0.2, position: [-1, 0, 1], velocity: [0, 96, 0]") +
                R"(looks: {points: {lit: true}}
lights: {sun: {direction: [1, 0, -1]}}
planes: {wall: {normal: [0, 0, 1], material: {}}})");
    EXPECT_NEAR(color_at(image).x / color_at(image, 300).x, 0.8, 0.01);
}

TEST(Billboards, BuiltInTexturesFadeOutBeforeTheirEdges) {
    for (const std::string texture : {"soft", "smoke"}) {
        const Image image = picture(camera() + one("radius: 0.5") + "looks: {billboards: {texture: " + texture + "}}");
        EXPECT_GT(image.at(180, 120)[3], 0.5);
        EXPECT_LT(image.at(229, 120)[3], 0.01);
    }
}

TEST(LitSprites, ScatterEvenlyAndShadowAsDiscs) {
    const std::string look = "looks: {points: {blend: over, lit: true}}\n";
    const std::string pair =
        "emitters: {a: {shape: {type: points, positions: [[0, 0, 0], [1, 0, 0]]}, radius: 0.2, opacity: 0.5}}\n";
    const Image sunlit = picture(camera() + look + pair + "lights: {sun: {direction: [-1, 0, 0]}}");
    EXPECT_NEAR(color_at(sunlit, 280).x * 4 * pi, 0.5, 1e-4);
    EXPECT_NEAR(color_at(sunlit).x * 4 * pi, 0.25, 2e-3);
    const Image from_point = picture(camera() + look + pair + "lights: {point: {position: [2, 0, 0]}}");
    EXPECT_NEAR(color_at(from_point).x * 4 * pi, 0.25 / 4, 1e-3);
    EXPECT_NEAR(color_at(picture(camera() + look + one("radius: 0.2") + "lights: {environment: {color: 0.3}}")).x, 0.3,
                1e-3);
}

TEST(LitSprites, DustDimsByItsOpticalDepthAndShadowsAWall) {
    const Image image =
        picture(camera() + "looks: {points: {blend: over, lit: true}}\nrender: {samples: 1}\n" +
                fmt::format("emitters: {{a: {{shape: box, burst: 100000, position: [-1, 0, 0], radius: {}}}}}\n",
                            std::sqrt(1e-5 / pi)) +
                "lights: {sun: {direction: [1, 0, 0]}}\nplanes: {wall: {point: [1, 0, 0], normal: [-1, 0, 1], "
                "material: {color: 1}}}");
    EXPECT_NEAR(mean_around(image, 0, 15, 280) / mean_around(image, 0, 5, 280, 10), std::exp(-1), 0.015);
}

TEST(Sprites, OneUnlikeAllTheRestKeepsItsOwnLook) {
    const std::string crowd = "crowd: {burst: 65536, shape: box, position: [0, 0, 9], radius: 0.01}";
    const std::string odd = "odd: {burst: 1, radius: 0.5, color: [0.2, 0.4, 0.6], opacity: 0.5}";
    const Image alone = picture(camera() + "emitters: {" + odd + "}");
    EXPECT_NEAR(color_at(alone).y, 0.2, 1e-6);
    for (const std::string& emitters : {fmt::format("{}, {}", crowd, odd), fmt::format("{}, {}", odd, crowd)}) {
        const Image image = picture(camera() + "emitters: {" + emitters + "}");
        EXPECT_EQ(color_at(image), color_at(alone));
        EXPECT_EQ(Moments(image).light, Moments(alone).light);
    }
}

TEST(Billboards, CastTheShadowOfTheFrameThatTheyShow) {
    const FileMap sheet = png([](int x, int /*y*/) {
        return std::array<std::uint8_t, 4>{255, 255, 255, static_cast<std::uint8_t>(x < 32 ? 0 : 255)};
    });
    for (const int bounces : {0, 1}) {
        for (const auto& [start, light] : std::map<double, double>{{-0.2, std::numbers::sqrt2 / 2}, {-0.8, 0}}) {
            const Image image = picture(
                small_camera() + one(fmt::format("position: [1, 0, 1], radius: 0.3, lifetime: 1, start: {}", start)) +
                    fmt::format("render: {{bounces: {}}}\nlights: {{sun: {{direction: [-1, 0, -1], intensity: {}}}}}\n",
                                bounces, pi) +
                    "planes: {wall: {normal: [0, 0, 1], material: {color: 1}}}\n"
                    "looks: {billboards: {lit: true, texture: t.png, flipbook: {columns: 2, crossfade: false}}}",
                sheet);
            EXPECT_NEAR(middle(image, 0, 2), light, 0.03) << bounces << start;
        }
    }
}

}  // namespace
}  // namespace mote::test
