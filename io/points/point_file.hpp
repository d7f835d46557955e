#pragma once

#include <filesystem>

#include "io/files/staged_file.hpp"
#include "io/points/point_table.hpp"

namespace mote {

/// Reads any point cache, identified by content. Of a scene file it reads the first moment. Throws an Error that names
/// the file.
PointTable read_points(const std::filesystem::path& path);

/// Like `read_points`, but converted to metres with Y up. `warn` gets the table's warnings.
PointTable read_points_in_scene_units(const std::filesystem::path& path, const WarningHandler& warn);

/// Warns if colours about to be rendered are integers that look like 8-bit levels, since they count as linear.
void warn_of_integer_colors(const PointTable& table, const WarningHandler& warn);

/// Returns the extensions that `write_points` supports, with their dots.
std::vector<std::string_view> point_extensions();

/// Writes the table in the format of `extension`. `warn` is told of whatever the format cannot hold.
void write_points(const PointTable& table, std::string_view extension, StagedFile& file, const WarningHandler& warn);

/// Throws Error, naming the particle, if one of mote's own attributes is not finite in float32.
void require_finite(const PointTable& table);

}  // namespace mote
