#pragma once

#include <filesystem>
#include <optional>

#include "shot/scene/scene.hpp"
#include "shot/sequences/frame_selection.hpp"
#include "shot/sequences/frame_source.hpp"

namespace mote {

/// The settings for reading particles from a point cache instead of simulating them.
struct CacheReplay {
    std::shared_ptr<const FrameSource> source;
    std::optional<float> radius{};
    std::optional<Vec3f> color{};  ///< If set, `radius` and `color` replace the cache's values.
};

/// The options that control resuming, overwriting and checkpoints.
struct BatchOptions {
    bool resumes = false;
    bool accepts_any_build = false;
    /// True if finished work of another version or scene may be replaced.
    bool overwrites = false;
    /// True if the output folder is named after the scene file, because the user named none.
    bool is_default_folder = false;
    /// True if the outputs are drafts, which the next run may replace in part.
    bool is_preview = false;
    bool defers_movies = false;
    /// The seconds between checkpoints. If unset, the interval adapts to their cost.
    std::optional<double> checkpoint_interval;
    /// True if no output is written, and each selected frame gets a pinned checkpoint instead.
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
