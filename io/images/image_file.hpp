#pragma once

#include <filesystem>
#include <vector>

#include "core/grids/image.hpp"
#include "core/math/color.hpp"
#include "io/files/shared_bytes.hpp"
#include "io/files/strided_view.hpp"

namespace mote {

/// A rectangle of pixels, whose `right` and `bottom` lie just outside it.
struct PixelWindow {
    int left = 0, top = 0, right = 0, bottom = 0;

    int width() const { return right - left; }
    int height() const { return bottom - top; }
    bool contains(int x, int y) const { return x >= left && x < right && y >= top && y < bottom; }
    friend bool operator==(const PixelWindow&, const PixelWindow&) = default;
};

/// Every channel of every part of a picture, with the values that the file holds.
struct ImageFile {
    struct Channel {
        std::string name;
        std::string stored_as;  ///< "half", "8-bit"
        ScalarType type;
        SharedBytes values;          ///< The rows of the data window.
        int x_step = 1, y_step = 1;  ///< Pixels a value, for subsampled chroma.
    };

    struct Part {
        std::string name;
        PixelWindow display, data;
        double pixel_aspect = 1;
        std::vector<Channel> channels{};
        Chromaticities primaries{};
        bool is_cube_map = false;
        const Channel* find(std::string_view channel_name) const;
        /// The pixels from (x, y) to the right; 0 outside the data window.
        void read_row(const Channel& channel, int x, int y, std::span<double> out) const;
    };

    std::string format;
    /// Otherwise it is sRGB, from 0 to 1.
    bool is_linear = true;
    std::vector<Part> parts;
    std::optional<double> gamma{};  ///< If it is not linear: a power that decodes it, in place of sRGB's curve.
};

/// EXR, Radiance HDR, PNG or JPEG, by content. Throws an Error that names the file.
ImageFile read_image_file(const std::filesystem::path& path);

// These throw an Error that says only what is wrong. A picture is turned upright as its file asks.

/// With `only_color`, an EXR gives one part with just R, G, B and A, or Y and A, from wherever it keeps its picture.
ImageFile parse_image_file(const std::string& bytes, bool only_color = false);
ImageFile parse_exr(const std::string& bytes, bool only_color);
ImageFile parse_png(std::string_view bytes);
ImageFile parse_jpeg(const std::string& bytes);
ImageFile parse_hdr(std::string_view bytes);

/// Throws unless each side is from 1 to a bitmap's longest, and the pixels fit in memory.
void check_bitmap_size(std::int64_t width, std::int64_t height);

/// A part whose windows are all of it, with a float32 channel for each letter of `names`. Its values are left unset.
ImageFile::Part make_float_part(int width, int height, std::string_view names, const std::string& stored_as);

}  // namespace mote
