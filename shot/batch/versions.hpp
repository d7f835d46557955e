#pragma once

// What the records in `.mote/` tell of a sequence that is read back.

#include "shot/file_sequence.hpp"
#include "shot/order.hpp"

namespace mote {

/// A warning, if those frames are known to be of more than one version of a shot.
std::optional<std::string> warning_of_mixed_versions(const FileSequence& sequence, const std::vector<int>& frames);

/// For a replay: that warning, and one if the scene's emitters or forces are not those that made the cache.
std::vector<std::string> warnings_of_cache(const Order& order);

}  // namespace mote
