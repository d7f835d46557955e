#pragma once

#include <array>
#include <string_view>

#include "core/animation/clock.hpp"
#include "core/grids/image.hpp"
#include "io/files/staged_file.hpp"

namespace mote {

enum class ExrPrecision { half, single };

constexpr auto choice_names(ExrPrecision /*tag*/) { return std::to_array<std::string_view>({"half", "float"}); }

/// In the order of the format's own codes.
enum class ExrCompression { none, rle, zips, zip, piz, pxr24, b44, b44a, dwaa, dwab };

constexpr auto choice_names(ExrCompression /*tag*/) {
    return std::to_array<std::string_view>(
        {"none", "rle", "zips", "zip", "piz", "pxr24", "b44", "b44a", "dwaa", "dwab"});
}

struct ExrFormat {
    ExrPrecision precision = ExrPrecision::half;
    ExrCompression compression = ExrCompression::piz;  // Zip takes two to three times as long.
};

/// R, G, B and A. Half precision is capped at its largest finite value.
void write_exr(const Bitmap& bitmap, const FrameRate& fps, const ExrFormat& format, StagedFile& file);
/// The same with the camera, and some of the image's layers.
void write_exr(const Image& image, const AovSet& layers, const FrameRate& fps, const ExrFormat& format,
               StagedFile& file);

}  // namespace mote
