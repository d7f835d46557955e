#include "io/images/png_writer.hpp"

#include <zlib.h>

#include "core/runtime/byte_order.hpp"
#include "io/files/compression.hpp"

namespace mote {
namespace {

/// Applies PNG's Paeth filter, which subtracts from each byte its left, upper or upper left neighbour.
std::string filtered_rows(const DisplayImage& image, std::size_t begin, std::size_t end) {
    const auto step = static_cast<std::size_t>(image.channels);
    const std::size_t length = step * image.width;
    const std::vector<std::uint8_t> above_first(length);
    std::string rows((end - begin) * (length + 1), '\4');
    for (std::size_t y = begin; y < end; ++y) {
        const std::uint8_t* const row = &image.bytes[y * length];
        const std::uint8_t* const above = y > 0 ? row - length : above_first.data();
        char* const out = &rows[(y - begin) * (length + 1) + 1];
        for (std::size_t i = 0; i < step; ++i) out[i] = static_cast<char>(row[i] - above[i]);
        for (std::size_t i = step; i < length; ++i) {
            const int left = row[i - step];
            const int up = above[i];
            const int corner = above[i - step];
            const auto error = [&](int guess) { return std::abs(left + up - corner - guess); };
            const int other = error(up) <= error(corner) ? up : corner;
            out[i] = static_cast<char>(row[i] - (error(left) <= error(other) ? left : other));
        }
    }
    return rows;
}

void append_png_chunk(std::string& bytes, std::string_view type, std::string_view data) {
    append_big_endian(bytes, static_cast<std::uint32_t>(data.size()));
    const std::size_t start = bytes.size();
    bytes.append(type).append(data);
    append_big_endian(bytes, static_cast<std::uint32_t>(
                                 crc32_z(0, reinterpret_cast<const Bytef*>(&bytes[start]), bytes.size() - start)));
}

}  // namespace

// libpng is not used, because it compresses on one thread. docs/performance.md measures the difference on a whole shot.
std::string encode_png(const DisplayImage& image, bool prefer_speed) {
    std::string header;
    for (const int size : {image.width, image.height}) append_big_endian(header, static_cast<std::uint32_t>(size));
    // The fields are the bit depth, the colour type, and the compression, filter and interlace methods.
    header += {8, image.channels == 4 ? '\6' : '\2', 0, 0, 0};
    std::string bytes = "\x89PNG\r\n\x1a\n";
    append_png_chunk(bytes, "IHDR", header);
    append_png_chunk(bytes, "sRGB", std::string(1, '\0'));
    const auto rows = static_cast<std::size_t>(image.height);
    for (const std::string& piece : zlib_pieces(rows, 1 + (1 << 15) / (image.bytes.size() / rows), prefer_speed ? 1 : 4,
                                                std::bind_front(filtered_rows, std::cref(image))))
        append_png_chunk(bytes, "IDAT", piece);
    append_png_chunk(bytes, "IEND", "");
    return bytes;
}

}  // namespace mote
