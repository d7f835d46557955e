// Radiance pictures (Ward 1991, "Real pixels"), plain or with run-length rows.

#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/images/bitmap_file.hpp"
#include "io/input_file.hpp"

namespace mote {
namespace {

std::uint8_t take_byte(std::string_view& bytes) {
    if (bytes.empty()) throw Error("is truncated");
    const auto byte = static_cast<std::uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    return byte;
}

/// Fills red, green, blue and the exponent of each pixel.
void take_row(std::string_view& bytes, std::span<std::uint8_t> row) {
    const std::size_t width = row.size() / 4;
    const std::string mark{2, 2, static_cast<char>(width >> 8U), static_cast<char>(width & 255U)};
    if (width < 8 || !bytes.starts_with(mark)) {
        for (std::uint8_t& byte : row) byte = take_byte(bytes);
        return;
    }
    bytes.remove_prefix(4);
    for (std::size_t channel = 0; channel < 4; ++channel) {
        for (std::size_t x = 0; x < width;) {
            const std::uint8_t code = take_byte(bytes);
            const bool repeats = code > 128;
            const std::size_t end = x + (repeats ? code - 128 : code);
            if (end == x || end > width) throw Error("has a broken row");
            for (const std::uint8_t same = repeats ? take_byte(bytes) : 0; x < end; ++x)
                row[4 * x + channel] = repeats ? same : take_byte(bytes);
        }
    }
}

}  // namespace

Bitmap parse_hdr(std::string_view bytes) {
    for (std::string_view line = take_line(bytes); !line.empty(); line = take_line(bytes)) {
        if (line.starts_with("FORMAT=") && !line.ends_with("rgbe")) throw Error("is not in RGB; save it as RGBE");
    }
    std::string_view sizes = take_line(bytes);
    const auto take_size = [&](std::string_view axis) {
        const std::optional<double> size = take_word(sizes) == axis ? parse_number(take_word(sizes)) : std::nullopt;
        if (!size) throw Error("is truncated, or not stored from the top left as '-Y height +X width'");
        return static_cast<int>(lesser(std::abs(*size), 1e9));
    };
    const int height = take_size("-Y");
    const int width = take_size("+X");
    check_bitmap_size(width, height);

    Bitmap bitmap{width, height};
    std::vector<std::uint8_t> row(4 * static_cast<std::size_t>(width));
    for (int y = 0; y < height; ++y) {
        take_row(bytes, row);
        for (std::size_t i = 0; i < row.size(); i += 4) {
            const float unit = row[i + 3] == 0 ? 0 : std::ldexp(1.0F, row[i + 3] - 136);
            bitmap.pixels.push_back(with_alpha(Vec3i{row[i], row[i + 1], row[i + 2]}.as<float>() * unit, 1));
        }
    }
    return bitmap;
}

}  // namespace mote
