#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "shot/pipeline/job.hpp"
#include "shot/pipeline/stats.hpp"

namespace mote {

struct FrameReport {
    std::int64_t frame;
    std::int64_t done;  ///< Frames so far, out of `total`, which counts any preroll.
    std::int64_t total;
    std::uint64_t particles;
    std::size_t files;
    double seconds;
    double seconds_left;  ///< An estimate.
};

/// Hears how a run is going.
class RunListener {
public:
    virtual ~RunListener() = default;
    virtual void frame_done(const FrameReport& report) = 0;
    virtual void warn(const std::string& message) = 0;
    /// Of something that the run chose for itself.
    virtual void note(const std::string& /*message*/) {}
};

/// Leaves only the named outputs in a scene. Throws Error for an unknown name.
void keep_only_outputs(Scene& scene, const std::vector<std::string>& names);

/// Leaves only those that need no simulation. Throws Error if another was asked for by name, or none is left.
void keep_replayable_outputs(Scene& scene, const std::vector<std::string>& asked_for);

/// Moves every output under `preview/`, also one whose path leaves the output folder.
void redirect_to_preview(Scene& scene);

/// Checks an order and carries it out. Adds to `stats`.
void run_shot(const Job& job, RunListener& listener, RunStats& stats);

}  // namespace mote
