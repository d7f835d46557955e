#pragma once

#include <filesystem>
#include <optional>

#include "io/points/point_table.hpp"
#include "shot/sequences/frame_selection.hpp"

namespace mote {

/// The arguments of `mote convert`.
struct Conversion {
    std::filesystem::path from, to;  ///< Each is a file or a sequence.
    std::string object{};            ///< What to take from a scene file.
    std::optional<FrameSelection> frames{};
    std::optional<FrameRate>
        fps{};  ///< If set, this replaces the files' own frame rate, or is the one at which an animated file is read.
    std::optional<double> speed{};  ///< If set, the sequence plays this many times as fast, and backward below 0.
    bool overwrites = false;        ///< True if any file but an input may be replaced.
};

/// Converts the caches, and returns how many files it wrote. Each loss of data is reported to `warn` once.
std::size_t convert_points(const Conversion& conversion, const WarningHandler& warn);

}  // namespace mote
