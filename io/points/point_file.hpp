#pragma once

#include <filesystem>

#include "io/files/staged_file.hpp"
#include "io/points/point_table.hpp"

namespace mote {

/// Any point cache, by content. Throws an Error that names the file.
PointTable read_points(const std::filesystem::path& path);

/// Like `read_points`, but converted to metres with Y up. `warn` gets the table's warnings.
PointTable read_points_in_scene_units(const std::filesystem::path& path, const WarningHandler& warn);

/// For colours that are about to be drawn.
void warn_of_integer_colors(const PointTable& table, const WarningHandler& warn);

/// Those that `write_points` knows, with their dots.
std::vector<std::string_view> point_extensions();

/// In the format of `extension`. What the format cannot hold is told to `warn`.
void write_points(const PointTable& table, std::string_view extension, StagedFile& file, const WarningHandler& warn);

/// Throws Error, naming the particle, if one of mote's own attributes is not finite in float32.
void require_finite(const PointTable& table);

}  // namespace mote
