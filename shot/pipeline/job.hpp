#pragma once

#include <filesystem>
#include <optional>

#include "shot/scene/scene.hpp"
#include "shot/sequences/frame_selection.hpp"

namespace mote {

/// Particles that come from a cache.
struct CacheReplay {
    std::filesystem::path cache;  ///< A sequence, or one file for all frames.
    std::optional<float> radius{};
    std::optional<Vec3f> color{};  ///< These two replace the cache's own.
};

struct BatchOptions {
    bool resumes = false;
    bool accepts_any_build = false;
    /// Finished work of another version or scene may be replaced.
    bool overwrites = false;
    /// The folder is named after the scene file, because the user named none.
    bool is_default_folder = false;
    /// Its outputs are drafts, which the next run may replace in part.
    bool is_preview = false;
    bool defers_movies = false;
    /// Seconds between checkpoints; by default as their cost allows.
    std::optional<double> checkpoint_interval;
    /// No output is written: the frames get checkpoints, which stay.
    bool only_checkpoints = false;
};

/// What one run is asked to do.
struct Job {
    const Scene& scene;
    FrameSelection frames;
    std::filesystem::path folder;
    BatchOptions options{};
    std::optional<CacheReplay> replay{};
    /// Files that the caller will write beside the outputs.
    std::vector<std::filesystem::path> reports{};

    bool has_all_frames() const { return std::ssize(frames.list()) == scene.world.clock.frames.count(); }
};

}  // namespace mote
