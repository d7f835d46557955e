#pragma once

#include <filesystem>
#include <string>

#include "core/error.hpp"

namespace mote {

/// Describes a cache, mesh, volume, image, movie, sequence or scene, as JSON or as readable text.
std::string describe_path(const std::filesystem::path& path, bool as_json, const WarningHandler& warn);

}  // namespace mote
