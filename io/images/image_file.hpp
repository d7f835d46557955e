#pragma once

#include <filesystem>
#include <vector>

#include "core/grids/image.hpp"
#include "core/math/color.hpp"
#include "core/particles/strided_view.hpp"
#include "core/runtime/shared_bytes.hpp"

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
    /// One channel's values, such as those of R or Z.
    struct Channel {
        std::string name;
        std::string stored_as;  ///< The file's number format, for display: "half", "8-bit".
        ScalarType type;
        SharedBytes values;          ///< The rows of the data window.
        int x_step = 1, y_step = 1;  ///< The pixels per value; above 1 for subsampled chroma.
    };

    /// The samples of a deep part. Each pixel's run from near to far.
    struct DeepSamples {
        std::vector<std::uint64_t> starts;  ///< Where each pixel of the data window begins, and last where they end.
        std::vector<SharedBytes> values;    ///< Each channel's, in the channel's type.
    };

    /// One part of a multi-part EXR, with its display and data windows. Other formats have a single part.
    struct Part {
        std::string name;
        PixelWindow display, data;
        double pixel_aspect = 1;
        std::vector<Channel> channels{};
        Chromaticities primaries{};
        bool is_cube_map = false;
        std::optional<DeepSamples> deep{};  ///< If this is set, `channels` hold the flattened picture.
        const Channel* find(std::string_view channel_name) const;
        /// Fills `out` with the values from (x, y) rightward. Pixels outside the data window read as 0.
        void read_row(const Channel& channel, int x, int y, std::span<double> out) const;
        /// Replaces `out` with one channel of a pixel's deep samples.
        void read_samples(const Channel& channel, int x, int y, std::vector<double>& out) const;
    };

    std::string format;
    /// True if the values are linear. Otherwise they run from 0 to 1, and are encoded by sRGB's curve or `gamma`.
    bool is_linear = true;
    std::vector<Part> parts;
    std::optional<double> gamma{};  ///< If set, the exponent that decodes non-linear values in place of sRGB's curve.
    std::string icc_profile{};  ///< The bytes of an embedded ICC profile, which overrides `gamma` and the primaries.
    std::optional<double> fps{};
};

/// Reads EXR, Radiance HDR, PNG or JPEG, identified by content. Throws an Error that names the file.
ImageFile read_image_file(const std::filesystem::path& path);

// These parsers throw an Error that names no file. They apply the orientation that the file specifies.

/// With `only_color`, an EXR gives one part with just R, G, B and A, or Y and A, from wherever it keeps its picture.
ImageFile parse_image_file(const std::string& bytes, bool only_color = false);
ImageFile parse_exr(const std::string& bytes, bool only_color);
ImageFile parse_png(std::string_view bytes);
ImageFile parse_jpeg(const std::string& bytes);
ImageFile parse_hdr(std::string_view bytes);

/// Throws unless each side is from 1 to `Bitmap::max_dimension`, and the pixels fit in memory.
void check_bitmap_size(std::int64_t width, std::int64_t height);

/// Returns a part whose windows both cover the whole image, with an uninitialised float32 channel for each letter of
/// `names`.
ImageFile::Part make_float_part(int width, int height, std::string_view names, const std::string& stored_as);

}  // namespace mote
