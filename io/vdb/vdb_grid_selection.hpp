#pragma once

// Which of a file's grids a setting means. With no name it is the one with the usual name, or else the only one of the
// right kind. Any other case is an Error that lists them. Grids that share a name are `name[0]`, `name[1]` and so on.

#include <filesystem>

#include "io/vdb/vdb_layout.hpp"

namespace mote {

enum class GridKind { fog, level_set, vector };

/// The grid's place in the layout; or, for vectors stored as `vel.x`, `vel.y` and `vel.z`, the places of those.
std::vector<std::size_t> choose_grid(const VdbLayout& layout, GridKind kind, const std::string& name,
                                     const std::filesystem::path& path);

}  // namespace mote
