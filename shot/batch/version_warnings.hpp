#pragma once

// These functions use the records in `.mote/` to warn of sequences that mix versions of a shot.

#include "shot/pipeline/job.hpp"
#include "shot/sequences/file_sequence.hpp"

namespace mote {

/// Returns a warning if those frames are known to come from more than one version of a shot.
std::optional<std::string> mixed_version_warning(const FileSequence& sequence, const std::vector<int>& frames);

/// After a run of only some frames, returns a mixed-version warning for each output sequence that needs one.
std::vector<std::string> output_version_warnings(const Job& job);

/// Whether a run wrote the file, and it has not changed since. It reads the whole file.
bool matches_record(const std::filesystem::path& file);

/// Warns if a replayed cache mixes versions, or was made with other emitters or forces than the scene's.
std::vector<std::string> cache_version_warnings(const Job& job);

}  // namespace mote
