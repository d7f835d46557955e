#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "core/params/diagnostics.hpp"
#include "core/params/node.hpp"

namespace mote {

/// A scene file's values, laid over those of the files that it extends, and under the `PATH=VALUE`
/// overrides. `files` gets those that it reads. Throws Error if a file or an override cannot be parsed.
Node load_scene_tree(const std::filesystem::path& path, std::span<const std::string> overrides,
                     std::vector<std::filesystem::path>& files, Diagnostics& diagnostics);

}  // namespace mote
