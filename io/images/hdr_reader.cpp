// Reads Radiance pictures (Ward 1991, "Real pixels"), plain or with run-length rows of either kind.

#include <cmath>

#include "core/error.hpp"
#include "core/math/portable_math.hpp"
#include "core/runtime/text.hpp"
#include "io/files/input_file.hpp"
#include "io/images/orientation.hpp"

namespace mote {
namespace {

std::uint8_t take_byte(std::string_view& bytes) {
    if (bytes.empty()) throw Error("is truncated");
    const auto byte = static_cast<std::uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    return byte;
}

/// In the older kind of row, a pixel of (1, 1, 1, n) repeats the one before it n times, or 256 × n after another such.
void take_plain_row(std::string_view& bytes, std::span<std::uint8_t> row) {
    unsigned shift = 0;
    for (std::size_t at = 0; at < row.size();) {
        for (std::size_t i = 0; i < 4; ++i) row[at + i] = take_byte(bytes);
        const bool repeats = at > 0 && row[at] == 1 && row[at + 1] == 1 && row[at + 2] == 1;
        const std::size_t end = at + 4 * (repeats ? std::size_t{row[at + 3]} << shift : 1);
        if (end > row.size() || shift > 16) throw Error("has a broken row");
        for (; repeats && at < end; ++at) row[at] = row[at - 4];
        at = end;
        shift = repeats ? shift + 8 : 0;
    }
}

/// Fills red, green, blue and the exponent of each pixel.
void take_row(std::string_view& bytes, std::span<std::uint8_t> row) {
    const std::size_t width = row.size() / 4;
    const std::string mark{2, 2, static_cast<char>(width >> 8U), static_cast<char>(width & 255U)};
    if (width < 8 || !bytes.starts_with(mark)) return take_plain_row(bytes, row);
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

struct RadianceHeader {
    /// The factor by which radiances were multiplied to give the stored values.
    Vec3 gain = Vec3::all(1);
    Chromaticities primaries;
    bool is_xyz = false;

    /// Some programs write zeros for what they do not know, so a line counts only if its numbers are above 0.
    void read(std::string_view line) {
        const std::string_view key = trimmed(line.substr(0, line.find('=')));
        line.remove_prefix(std::min(line.size(), line.find('=')));
        line.remove_prefix(line.empty() ? 0 : 1);
        if (key == "FORMAT") is_xyz = trimmed(line).ends_with("xyze");
        if (key == "FORMAT" && !is_xyz && !trimmed(line).ends_with("rgbe")) throw Error("is neither RGBE nor XYZE");
        std::vector<double> numbers;
        while (const std::optional<double> number = parse_number(take_word(line))) numbers.push_back(*number);
        const bool are_positive = std::ranges::all_of(numbers, [](double number) { return number > 0; });
        if (key == "EXPOSURE" && numbers.size() == 1 && are_positive) gain = gain * numbers[0];
        if (key == "COLORCORR" && numbers.size() == 3 && are_positive)
            gain = gain * Vec3{numbers[0], numbers[1], numbers[2]};
        if (key == "PRIMARIES" && numbers.size() == 8 && numbers[7] > 0)
            std::ranges::copy(numbers, primaries.xy.begin());
    }
};

}  // namespace

ImageFile parse_hdr(std::string_view bytes) {
    RadianceHeader header;
    for (std::string_view line = take_line(bytes); !trimmed(line).empty(); line = take_line(bytes)) header.read(line);

    // The usual "-Y height +X width" is rows from the top, each from the left.
    std::string_view sizes = trimmed(take_line(bytes));
    Orientation orientation;
    std::array<int, 2> counts{};
    std::string axes;
    for (int& count : counts) {
        const std::string_view axis = take_word(sizes);
        count = static_cast<int>(min(std::abs(parse_number(take_word(sizes)).value_or(0)), 1e9));
        if (axis.size() == 2 && (axis[0] == '+' || axis[0] == '-')) axes += axis[1];
        orientation.flips_x = orientation.flips_x || axis == "-X";
        orientation.flips_y = orientation.flips_y || axis == "+Y";
    }
    if (axes != "YX" && axes != "XY") throw Error("is truncated, or has no size such as '-Y height +X width'");
    orientation.is_transposed = axes == "XY";
    const auto [height, width] = counts;
    check_bitmap_size(width, height);

    ImageFile::Part part = make_float_part(width, height, "RGB", "RGBE");
    part.primaries = header.is_xyz ? Chromaticities::of_xyz() : header.primaries;
    std::vector<std::uint8_t> row(4 * static_cast<std::size_t>(width));
    for (std::size_t y = 0; y < static_cast<std::size_t>(height); ++y) {
        take_row(bytes, row);
        for (int channel = 0; channel < 3; ++channel) {
            const std::span<float> values = part.channels[channel].values.as<float>().subspan(y * width, width);
            for (std::size_t x = 0; x < values.size(); ++x) {
                const double unit = row[4 * x + 3] == 0 ? 0 : std::ldexp(1.0, row[4 * x + 3] - 136);
                values[x] = static_cast<float>(min(row[4 * x + channel] * unit / header.gain[channel], largest_float));
            }
        }
    }
    return {"Radiance HDR", true, {apply_orientation(std::move(part), orientation)}};
}

}  // namespace mote
