#pragma once

#include "shot/pipeline/job.hpp"
#include "sim/simulation.hpp"

namespace mote {

/// Looks for failures that can be predicted before the run, and throws one SceneError that lists them all. It writes
/// nothing. `simulation` is null for a replay. Returns the warnings of files that it is the first to read.
std::vector<std::string> check_job(const Job& job, const Simulation* simulation);

/// Returns the warnings of the scene and, unless it is null, of its simulation.
std::vector<Diagnostic> scene_warnings(const Scene& scene, const Simulation* simulation);

/// Throws Error for outputs that could not be written, without touching anything. A run finds these by trying.
void check_folders(const Job& job);

/// Warns of files outside the scene's frame range that would pass for more frames of an output.
std::vector<std::string> stale_frame_warnings(const Job& job);

}  // namespace mote
