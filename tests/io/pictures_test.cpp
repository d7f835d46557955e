// Other programs' pictures mean what their formats say.

#include "tests/render/pictures.hpp"

#include <ImfChannelList.h>
#include <ImfEnvmap.h>
#include <ImfFrameBuffer.h>
#include <ImfOutputFile.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <jpeglib.h>
#include <lcms2.h>
#include <png.h>

#include "core/math/color.hpp"
#include "io/files/input_file.hpp"
#include "io/images/bitmap_file.hpp"
#include "shot/compare/comparison.hpp"

namespace mote::test {
namespace {

using namespace std::string_literals;

std::string encode_jpeg(std::vector<unsigned char> levels, unsigned width, int channels,
                        const std::string& profile = "") {
    jpeg_error_mgr errors{};
    jpeg_compress_struct info{};
    info.err = jpeg_std_error(&errors);
    jpeg_create_compress(&info);
    std::vector<unsigned char> bytes(1 << 16);
    unsigned char* buffer = bytes.data();
    unsigned long size = bytes.size();
    jpeg_mem_dest(&info, &buffer, &size);
    info.image_width = width;
    info.image_height = static_cast<unsigned>(levels.size()) / width / channels;
    info.input_components = channels;
    info.in_color_space = channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&info);
    jpeg_set_colorspace(&info, info.in_color_space);
    jpeg_set_quality(&info, 100, TRUE);
    jpeg_start_compress(&info, TRUE);
    if (!profile.empty())
        jpeg_write_icc_profile(&info, reinterpret_cast<const JOCTET*>(profile.data()),
                               static_cast<unsigned>(profile.size()));
    for (std::size_t first = 0; first < levels.size(); first += std::size_t{width} * channels) {
        JSAMPROW row = &levels[first];
        jpeg_write_scanlines(&info, &row, 1);
    }
    jpeg_finish_compress(&info);
    jpeg_destroy_compress(&info);
    return {buffer, buffer + size};
}

std::string save_profile(cmsHPROFILE profile) {
    cmsUInt32Number size = 0;
    cmsSaveProfileToMem(profile, nullptr, &size);
    std::string bytes(size, '\0');
    cmsSaveProfileToMem(profile, bytes.data(), &size);
    cmsCloseProfile(profile);
    return bytes;
}

/// Returns a profile of Adobe RGB (1998), or of its curve alone.
std::string adobe_profile(bool is_grey = false) {
    const cmsCIExyY white{0.3127, 0.3290, 1};
    const cmsCIExyYTRIPLE primaries{{0.64, 0.33, 1}, {0.21, 0.71, 1}, {0.15, 0.06, 1}};
    cmsToneCurve* const curve = cmsBuildGamma(nullptr, 563.0 / 256);
    const std::array curves{curve, curve, curve};
    std::string bytes = save_profile(is_grey ? cmsCreateGrayProfile(cmsD50_xyY(), curve)
                                             : cmsCreateRGBProfile(&white, &primaries, curves.data()));
    cmsFreeToneCurve(curve);
    return bytes;
}

class Pictures : public testing::Test {
protected:
    /// An EXR whose channels have the values that `value(channel, x, y)` gives.
    std::filesystem::path exr(Imf::Header header, const std::vector<const char*>& channels,
                              const std::function<float(std::size_t, int, int)>& value) {
        std::filesystem::path path = folder.path() / fmt::format("{}.exr", ++count_);
        const Imath::Box2i data = header.dataWindow();
        std::vector<std::vector<float>> planes(channels.size());
        Imf::FrameBuffer slices;
        for (std::size_t i = 0; i < channels.size(); ++i) {
            for (int y = data.min.y; y <= data.max.y; ++y) {
                for (int x = data.min.x; x <= data.max.x; ++x) planes[i].push_back(value(i, x, y));
            }
            header.channels().insert(channels[i], Imf::Channel(Imf::FLOAT));
            slices.insert(channels[i], Imf::Slice::Make(Imf::FLOAT, planes[i].data(), data));
        }
        Imf::OutputFile file(path.c_str(), header);
        file.setFrameBuffer(slices);
        file.writePixels(data.max.y - data.min.y + 1);
        return path;
    }

    std::filesystem::path flat_exr(const std::vector<float>& values, const Imf::Header& header = Imf::Header(4, 4),
                                   const std::vector<const char*>& channels = {"R", "G", "B", "A"}) {
        return exr(header, channels, [&](std::size_t channel, int /*x*/, int /*y*/) { return values[channel]; });
    }

    static Imf::Header in_acescg() {
        Imf::Header header(4, 4);
        Imf::addChromaticities(header, {{0.713F, 0.293F}, {0.165F, 0.83F}, {0.128F, 0.044F}, {0.32168F, 0.33767F}});
        return header;
    }

    static Vec3f first_color(const std::filesystem::path& path) { return rgb_of(read_bitmap(path).pixels[0]); }

    TempFolder folder;

private:
    int count_ = 0;
};

TEST_F(Pictures, AnExrIsConvertedFromItsPrimaries) {
    EXPECT_TRUE(is_near(first_color(flat_exr({0.6131F, 0.0702F, 0.0206F, 1}, in_acescg())), {1, 0, 0}, 1e-3));
    EXPECT_TRUE(is_near(first_color(flat_exr({1, 1, 1, 1}, in_acescg())), {1, 1, 1}, 1e-4));
    Imf::Header xyz(4, 4);
    Imf::addChromaticities(xyz, {{1, 0}, {0, 1}, {0, 0}, {1.0F / 3, 1.0F / 3}});
    EXPECT_TRUE(is_near(first_color(flat_exr({0.9505F, 1, 1.089F, 1}, xyz)), {1, 1, 1}, 1e-3));
}

TEST_F(Pictures, AnExrTextureIsPremultipliedSoAFlameWithoutAlphaGlows) {
    for (const std::vector<float>& texel : {std::vector{0.5F, 0.5F, 0.5F, 0.5F}, {1.0F, 0.5F, 0.0F, 0.0F}}) {
        const Image image = picture(camera() + one("radius: 0.5") + "looks: {billboards: {texture: t.exr}}",
                                    {{"t.exr", read_file(flat_exr(texel))}});
        for (int i = 0; i < 4; ++i) EXPECT_NEAR(image.at(180, 120)[i], texel[i], 1e-4);
    }
}

TEST_F(Pictures, ThePictureOfALayeredExrIsItsCombinedPassOrItsOnlyOne) {
    const auto layered = [&](const char* first, const char* second) {
        const std::array names{first + ".R"s, first + ".G"s, second + ".red"s, second + ".green"s};
        return flat_exr({1, 2, 3, 4}, {4, 4}, {names[0].c_str(), names[1].c_str(), names[2].c_str(), names[3].c_str()});
    };
    EXPECT_EQ(first_color(layered("ViewLayer.AO", "ViewLayer.Combined")), (Vec3f{3, 4, 0}));
    EXPECT_EQ(first_color(flat_exr({1, 2, 3, 4}, {4, 4}, {"sky.R", "sky.G", "sky.B", "P.Y"})), (Vec3f{1, 2, 3}));
    EXPECT_TRUE(contains(error_of([&] { read_bitmap(layered("left", "right")); }), "has the layers 'left', 'right'"));
}

TEST_F(Pictures, ALuminanceAndChromaExrHasItsColours) {
    const std::filesystem::path path = folder.path() / "yc.exr";
    {
        std::vector<Imf::Rgba> pixels(64, Imf::Rgba(0.8F, 0.3F, 0.1F));
        Imf::RgbaOutputFile file(path.c_str(), 8, 8, Imf::WRITE_YC);
        file.setFrameBuffer(pixels.data(), 1, 8);
        file.writePixels(8);
    }
    EXPECT_TRUE(is_near(first_color(path), {0.8, 0.3, 0.1}, 0.02));
}

TEST_F(Pictures, PixelsThatAreNotFiniteAreMendedWithAWarning) {
    const std::array values{std::numeric_limits<float>::infinity(), std::nanf(""), 7.0F, 1.0F};
    std::string warning;
    const Bitmap sky =
        read_bitmap(exr({4, 1}, {"Y"}, [&](std::size_t /*channel*/, int x, int /*y*/) { return values[x]; }),
                    [&](const std::string& text) { warning = text; });
    EXPECT_EQ(sky.at(0, 0)[1], 7);
    EXPECT_EQ(sky.at(1, 0)[1], 0);
    EXPECT_TRUE(contains(warning, "has 2 pixels that are not finite, the first at (0, 0)"));
}

TEST_F(Pictures, ACubeMapKeepsItsAxes) {
    Imf::Header header(8, 48);
    Imf::addEnvmap(header, Imf::ENVMAP_CUBE);
    const Bitmap sky =
        read_bitmap(exr(header, {"Y"}, [](std::size_t /*channel*/, int /*x*/, int y) { return y >> 3; }));
    ASSERT_EQ(sky.width, 2 * sky.height);
    // The faces are +X, −X, +Y, −Y, +Z and −Z.
    const std::array<std::array<float, 2>, 6> places{
        {{0.75F, 0.5F}, {0.25F, 0.5F}, {0.4F, 0}, {0.4F, 1}, {0, 0.5F}, {0.5F, 0.5F}}};
    for (std::size_t face = 0; face < 6; ++face)
        EXPECT_NEAR(sky.bilinear(places[face][0], places[face][1])[0], static_cast<double>(face), 1e-4);
}

TEST_F(Pictures, APngKeepsAll16BitsAndItsGamma) {
    // The library's simple interface writes 16 bits as linear, with a gamma of 1.
    png_image png{};
    png.version = PNG_IMAGE_VERSION;
    png.width = 2;
    png.height = 1;
    png.format = PNG_FORMAT_LINEAR_Y;
    const std::array<std::uint16_t, 2> levels{32768, 32769};
    const std::filesystem::path path = folder.path() / "deep.png";
    ASSERT_NE(png_image_write_to_file(&png, path.c_str(), 0, levels.data(), 0, nullptr), 0);
    std::string bytes = read_file(path);
    for (int i = 0; i < 2; ++i) EXPECT_NEAR(read_bitmap(path).at(i, 0)[0], levels[i] / 65535.0, 1e-6);

    folder.write("deep.png", bytes.erase(bytes.find("gAMA") - 4, 16));
    for (int i = 0; i < 2; ++i) EXPECT_NEAR(read_bitmap(path).at(i, 0)[0], srgb_to_linear(levels[i] / 65535.0), 1e-6);
}

TEST_F(Pictures, AJpegIsTurnedUprightByItsExifTag) {
    // 32 × 16, with its first stored corner white.
    std::vector<unsigned char> grey(512);
    for (std::size_t i = 0; i < grey.size(); ++i) grey[i] = i % 32 < 8 && i / 32 < 8 ? 255 : 0;
    const std::string jpeg = encode_jpeg(grey, 32, 1);

    const std::array<std::array<float, 2>, 4> corners{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};
    for (char code = 1; code <= 8; ++code) {
        const std::string tag =
            "\xFF\xE1\0\x22"
            "Exif\0\0MM\0\x2A\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s +
            code + std::string(6, '\0');
        const Bitmap upright = read_bitmap(folder.write("t.jpg", std::string(jpeg).insert(2, tag)));
        EXPECT_EQ(upright.width, code < 5 ? 32 : 16);
        const auto [u, v] = corners[(code - 1) % 4];
        EXPECT_GT(upright.bilinear(u, v)[0], 0.9) << int{code};
    }
}

TEST_F(Pictures, AnIccProfileSaysWhatTheLevelsMean) {
    const auto jpeg = [&](const std::vector<unsigned char>& levels, const std::string& profile) {
        return folder.write("t.jpg", encode_jpeg(levels, 1, static_cast<int>(levels.size()), profile));
    };
    // Adobe RGB shares its red and blue chromaticities with Rec. 709, and its red is 1.398 times as strong.
    EXPECT_TRUE(is_near(first_color(jpeg({255, 0, 0}, adobe_profile())), {1.398, 0, 0}, 2e-3));
    const double dark = std::pow(20 / 255.0, 563.0 / 256);
    EXPECT_TRUE(is_near(first_color(jpeg({20, 20, 20}, adobe_profile())), Vec3::all(dark), 1e-5));
    EXPECT_TRUE(is_near(first_color(jpeg({20}, adobe_profile(true))), Vec3::all(dark), 1e-5));

    const Vec3f plain = first_color(jpeg({200, 90, 10}, ""));
    EXPECT_EQ(first_color(jpeg({200, 90, 10}, save_profile(cmsCreate_sRGBProfile()))), plain);
    std::string warning;
    const Bitmap damaged = read_bitmap(jpeg({200, 90, 10}, adobe_profile().substr(0, 200)),
                                       [&](const std::string& text) { warning = text; });
    EXPECT_EQ(rgb_of(damaged.pixels[0]), plain);
    EXPECT_TRUE(contains(warning, "ICC profile that cannot be read"));

    std::string padded = encode_jpeg({200, 90, 10}, 1, 3);
    EXPECT_EQ(first_color(folder.write("t.jpg", padded.insert(padded.find("\xFF\xDB"), 2, '\0'))), plain);
    std::string incomplete = encode_jpeg({200, 90, 10}, 1, 3, adobe_profile());
    incomplete[incomplete.find("ICC_PROFILE") + 13] = 2;  // It now says that the profile has two parts.
    EXPECT_EQ(first_color(folder.write("t.jpg", incomplete)), plain);

    const std::filesystem::path path = folder.path() / "t.png";
    const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "wb"), std::fclose);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file.get());
    png_set_IHDR(png, info, 1, 1, 8, PNG_COLOR_TYPE_RGB, 0, 0, 0);
    const std::string profile = adobe_profile();
    png_set_iCCP(png, info, "Adobe", 0, reinterpret_cast<png_const_bytep>(profile.data()),
                 static_cast<unsigned>(profile.size()));
    png_write_info(png, info);
    const std::array<png_byte, 3> red{255, 0, 0};
    png_write_row(png, red.data());
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
    ASSERT_EQ(std::fflush(file.get()), 0);
    EXPECT_TRUE(is_near(first_color(path), {1.398, 0, 0}, 2e-3));
}

TEST_F(Pictures, DiffSeesAnotherProfile) {
    const auto findings = [&](const std::string& profile) {
        return compare_contents(read_contents(folder.write("a.jpg", encode_jpeg({9, 9, 9}, 1, 3))),
                                read_contents(folder.write("b.jpg", encode_jpeg({9, 9, 9}, 1, 3, profile))), {})
            .findings();
    };
    EXPECT_TRUE(findings(save_profile(cmsCreate_sRGBProfile())).empty());
    EXPECT_TRUE(contains(findings(adobe_profile()).at(0), "the colour encoding"));
}

TEST_F(Pictures, ARadianceFileHasItsExposureDirectionAndOldRuns) {
    const auto hdr = [&](const std::string& header, const std::string& rest) {
        return read_bitmap(folder.write("t.hdr", "#?RADIANCE\n" + header + "FORMAT=32-bit_rle_rgbe\n\n" + rest));
    };
    const std::string one_and_two = "\x80\x80\x80\x81\x80\x80\x80\x82";
    EXPECT_EQ(hdr("EXPOSURE=2\nEXPOSURE= 4.0e0\n", "-Y 1 +X 2\n" + one_and_two).at(1, 0)[0], 0.25);
    EXPECT_EQ(hdr("EXPOSURE=0\nCOLORCORR=1 2 1\n", "-Y 1 +X 2\n" + one_and_two).at(0, 0)[1], 0.5);
    EXPECT_EQ(hdr("", "+Y 2 +X 1\n" + one_and_two).at(0, 0)[0], 2);
    EXPECT_EQ(hdr("", "+X 1 -Y 2\n" + one_and_two).at(0, 1)[0], 2);
    EXPECT_EQ(hdr("", "-Y 1 +X 5\n" + one_and_two + "\1\1\1\3").at(4, 0)[0], 2);
}

TEST_F(Pictures, DiffSeesOverscanAndPrimaries) {
    const auto findings = [](const std::filesystem::path& a, const std::filesystem::path& b) {
        const std::vector<std::string> lines =
            compare_contents(read_contents(a), read_contents(b), DiffCriteria()).findings();
        return lines.empty() ? "" : lines[0];
    };
    const auto overscanned = [&](float corner) {
        return exr({Imath::Box2i({0, 0}, {3, 3}), Imath::Box2i({-2, -2}, {5, 5})}, {"R"},
                   [&](std::size_t /*channel*/, int x, int y) { return x == -2 && y == -2 ? corner : 0; });
    };
    EXPECT_TRUE(
        contains(findings(overscanned(0), overscanned(5)), "1 of 64 pixels differs; most, by 5, at pixel (-2, -2)"));
    EXPECT_EQ(findings(overscanned(0), flat_exr({0}, {4, 4}, {"R"})), "");

    Imf::Header rec709(4, 4);
    Imf::addChromaticities(rec709, {});
    EXPECT_EQ(findings(flat_exr({1, 0, 0, 1}), flat_exr({1, 0, 0, 1}, rec709)), "");
    EXPECT_TRUE(contains(findings(flat_exr({1, 0, 0, 1}), flat_exr({1, 0, 0, 1}, in_acescg())), "primaries"));
}

}  // namespace
}  // namespace mote::test
