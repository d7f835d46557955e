#include "io/images/bitmap_file.hpp"

#include "core/math/portable_math.hpp"
#include "core/runtime/text.hpp"
#include "io/files/input_file.hpp"
#include "io/images/color_profile.hpp"
#include "io/images/cube_map.hpp"
#include "io/images/image_file.hpp"

namespace mote {
namespace {

/// Decodes sRGB or `gamma` by table. Every 8-bit level is also a 16-bit level, so one table serves both.
void make_linear(Bitmap& picture, std::optional<double> gamma) {
    constexpr double levels = 65535;
    std::vector<float> linear(65536);
    for (std::size_t level = 0; level < linear.size(); ++level) {
        const double encoded = static_cast<double>(level) / levels;
        linear[level] = static_cast<float>(gamma ? portable::pow(encoded, *gamma) : srgb_to_linear(encoded));
    }
    for (Float4& pixel : picture.pixels) {
        for (int i = 0; i < 3; ++i) pixel[i] = linear[static_cast<std::size_t>(std::lround(pixel[i] * levels))];
    }
}

/// An infinite value is most often a sun that overflowed, so it becomes the brightest finite one. NaN becomes 0.
void make_finite(Bitmap& picture, const WarningHandler& warn) {
    float brightest = 0;
    std::vector<std::size_t> broken;
    for (std::size_t place = 0; place < picture.pixels.size(); ++place) {
        const Float4 pixel = picture.pixels[place];
        if (!is_finite(rgb_of(pixel)) || !std::isfinite(pixel[3])) broken.push_back(place);
        for (int i = 0; i < 3; ++i) brightest = std::isfinite(pixel[i]) ? max(brightest, pixel[i]) : brightest;
    }
    if (broken.size() == picture.pixels.size()) throw Error("has no pixel that is finite");
    if (broken.empty()) return;
    for (const std::size_t place : broken) {
        Float4& pixel = picture.pixels[place];
        for (int i = 0; i < 4; ++i) {
            if (!std::isfinite(pixel[i])) pixel[i] = pixel[i] > 0 ? (i < 3 ? brightest : 1) : 0;
        }
    }
    warn(
        fmt::format("has {} that {} not finite, the first at ({}, {}); infinity is taken as {:g}, the brightest other "
                    "value, and NaN as 0",
                    pluralize(broken.size(), "pixel"), broken.size() == 1 ? "is" : "are", broken[0] % picture.width,
                    broken[0] / picture.width, brightest));
}

void convert_primaries(Bitmap& picture, const Chromaticities& primaries) {
    if (primaries.is_near({})) return;
    const std::optional<std::array<Vec3, 3>> basis = primaries.in_rec709();
    if (!basis) throw Error("has chromaticities that span no colour space");
    for (Float4& pixel : picture.pixels) {
        const Vec3 color =
            (*basis)[0] * double{pixel[0]} + (*basis)[1] * double{pixel[1]} + (*basis)[2] * double{pixel[2]};
        pixel = with_alpha(min(max(color, Vec3{}), Vec3::all(largest_float)).as<float>(), pixel[3]);
    }
}

Bitmap bitmap_of(const ImageFile& image, const WarningHandler& warn) {
    const ImageFile::Part& part = image.parts.front();
    Bitmap picture = part.find("R") != nullptr ? stored_channels(part, {"R", "G", "B", "A"})
                                               : stored_channels(part, {"Y", "Y", "Y", "A"});
    const std::optional<ColorProfile> profile = ColorProfile::parse(image.icc_profile);
    if (!profile && !image.icc_profile.empty()) warn("has an ICC profile that cannot be read, so it is taken as sRGB");
    if (image.is_linear) {
        make_finite(picture, warn);
    } else if (profile && !profile->is_srgb()) {
        profile->make_linear(picture.pixels);
    } else {
        make_linear(picture, image.gamma);
    }
    convert_primaries(picture, part.primaries);
    for (Float4& pixel : picture.pixels) pixel = max(with_alpha(rgb_of(pixel), min(pixel[3], 1.0F)), Float4{});
    if (part.is_cube_map) return lat_long_of_cube_map(picture);
    picture.has_straight_alpha = !image.is_linear;
    return picture;
}

}  // namespace

Bitmap stored_channels(const ImageFile::Part& part, const std::array<std::string, 4>& names) {
    check_bitmap_size(part.display.width(), part.display.height());
    Bitmap picture = Bitmap::blank(part.display.width(), part.display.height());
    parallel_for(static_cast<std::size_t>(picture.height), [&](std::size_t y) {
        std::vector<double> row(static_cast<std::size_t>(picture.width));
        const int top = part.display.top + static_cast<int>(y);
        for (std::size_t i = 0; i < 4; ++i) {
            const ImageFile::Channel* const channel = part.find(names[i]);
            if (channel != nullptr) part.read_row(*channel, part.display.left, top, row);
            for (int x = 0; x < picture.width; ++x) {
                const double fallback = i == 3 && part.data.contains(part.display.left + x, top) ? 1 : 0;
                picture.at(x, static_cast<int>(y))[i] = static_cast<float>(channel != nullptr ? row[x] : fallback);
            }
        }
    });
    return picture;
}

Bitmap read_bitmap(const std::filesystem::path& path, const WarningHandler& warn) {
    return parse_bitmap(read_file(path), path.string(), warn);
}

Bitmap parse_bitmap(const std::string& bytes, const std::string& name, const WarningHandler& warn) {
    return with_error_prefix(name, [&] {
        return bitmap_of(parse_image_file(bytes, true),
                         [&](const std::string& message) { warn(fmt::format("{}: {}", name, message)); });
    });
}

}  // namespace mote
