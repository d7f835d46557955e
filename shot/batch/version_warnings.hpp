#pragma once

// What the records in `.mote/` tell of a sequence that is read back.

#include "shot/pipeline/job.hpp"
#include "shot/sequences/file_sequence.hpp"

namespace mote {

/// A warning, if those frames are known to be of more than one version of a shot.
std::optional<std::string> mixed_version_warning(const FileSequence& sequence, const std::vector<int>& frames);

/// After a run of only some frames: that warning for each of its sequences.
std::vector<std::string> output_version_warnings(const Job& job);

/// Whether a run wrote the file, and it has not changed since. It reads the whole file.
bool matches_record(const std::filesystem::path& file);

/// For a replay: that warning, and one if the scene's emitters or forces are not those that made the cache.
std::vector<std::string> cache_version_warnings(const Job& job);

}  // namespace mote
