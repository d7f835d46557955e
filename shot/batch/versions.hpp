#pragma once

// What the records in `.mote/` tell of a sequence that is read back.

#include "shot/file_sequence.hpp"
#include "shot/order.hpp"

namespace mote {

/// A warning, if those frames are known to be of more than one version of a shot.
std::optional<std::string> warning_of_mixed_versions(const FileSequence& sequence, const std::vector<int>& frames);

/// After a run of only some frames: that warning for each of its sequences.
std::vector<std::string> warnings_of_outputs(const Order& order);

/// Whether a run wrote the file, and it has not changed since. It reads the whole file.
bool is_as_recorded(const std::filesystem::path& file);

/// For a replay: that warning, and one if the scene's emitters or forces are not those that made the cache.
std::vector<std::string> warnings_of_cache(const Order& order);

}  // namespace mote
