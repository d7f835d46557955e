#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "core/params/diagnostics.hpp"
#include "core/params/node.hpp"

namespace mote {

/// Parses a scene file, merges it over the files that it extends, and applies the `PATH=VALUE` overrides. `files`
/// receives the paths that are read. Throws Error if a file or an override cannot be parsed.
Node load_scene_tree(const std::filesystem::path& path, std::span<const std::string> overrides,
                     std::vector<std::filesystem::path>& files, Diagnostics& diagnostics);

}  // namespace mote
