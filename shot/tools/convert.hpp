#pragma once

#include <filesystem>
#include <optional>

#include "io/points/point_table.hpp"
#include "shot/sequences/frame_selection.hpp"

namespace mote {

struct Conversion {
    std::filesystem::path from, to;  ///< Two files, or two sequences.
    std::optional<FrameSelection> frames{};
    std::optional<FrameRate> fps{};  ///< Instead of the files' own.
    bool overwrites = false;         ///< It may replace files that are not point caches, but never an input.
};

/// Returns how many files it wrote. Each loss is told to `warn` once.
std::size_t convert_points(const Conversion& conversion, const WarningHandler& warn);

}  // namespace mote
