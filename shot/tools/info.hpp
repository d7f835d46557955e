#pragma once

#include <filesystem>
#include <string>

#include "core/error.hpp"

namespace mote {

/// What a cache, mesh, volume, image, sequence or scene holds: as JSON, or as lines for people.
std::string describe_path(const std::filesystem::path& path, bool as_json, const WarningHandler& warn);

}  // namespace mote
