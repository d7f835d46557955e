#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "core/image.hpp"

namespace mote {

/// Reads EXR, Radiance HDR, PNG or JPEG, by content. The last two are taken as sRGB; alpha is left
/// as the file has it. Throws an Error that names the file.
Bitmap read_bitmap(const std::filesystem::path& path);

// These throw an Error that says only what is wrong.
Bitmap parse_exr(const std::string& bytes);
Bitmap parse_hdr(std::string_view bytes);
Bitmap parse_png(std::string_view bytes);
Bitmap parse_jpeg(const std::string& bytes);

/// Unless a side is longer than a bitmap's may be, or the pixels would not fit in memory.
void check_bitmap_size(std::int64_t width, std::int64_t height);
Bitmap from_srgb_bytes(int width, int height, std::span<const std::uint8_t> rgba);

}  // namespace mote
