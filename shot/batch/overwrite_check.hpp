#pragma once

// These checks keep a run from replacing finished work unless `--overwrite` is given.

#include "shot/batch/cache_keys.hpp"
#include "shot/batch/output_folder.hpp"

namespace mote {

/// Unless the job has `overwrites` set, throws an Error that names `-o` and `--overwrite` if the job would:
/// - write into a default folder that holds another scene file's outputs;
/// - replace a USD stage that mote did not write;
/// - unless it resumes, replace only some frames of a complete sequence with another version of the shot.
void check_overwrites(const Job& job);

/// Whether the folder's records show every frame of every output of the scene, all of this version.
bool is_shot_complete(const Job& job, const CacheKeys& cache_keys, const OutputFolder& folder);

}  // namespace mote
