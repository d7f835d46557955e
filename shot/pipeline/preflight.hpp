#pragma once

#include "shot/pipeline/job.hpp"
#include "sim/simulation.hpp"

namespace mote {

/// Finds whatever can be seen now to fail later, and writes nothing. Throws one SceneError with all
/// of it. `simulation` is null for a replay.
void check_job(const Job& job, const Simulation* simulation);

/// The scene's, and those of its simulation.
std::vector<Diagnostic> scene_warnings(const Scene& scene, const Simulation* simulation);

/// Throws Error for outputs that could not be written, without touching anything. A run finds these by trying.
void check_folders(const Job& job);

/// Warnings of files that would pass for more frames of an output.
std::vector<std::string> stale_frame_warnings(const Job& job);

}  // namespace mote
