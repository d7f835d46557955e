#pragma once

#include "shot/batch/file_record.hpp"
#include "shot/pipeline/job.hpp"

namespace mote {

/// Computes a job's cache keys. A cache key is the digest of everything that decides a file's bytes, except the build:
/// settings, the content of input files, and the frame number.
class CacheKeys {
public:
    explicit CacheKeys(const Job& job);

    const Digest& simulation_key() const { return simulation_; }
    /// These two decide the pictures of a given simulation. Each sequence gives a frame only its own file.
    const Digest& render_setup_key() const { return render_setup_; }
    const std::vector<InputFile>& render_setup_sequences() const { return render_setup_sequences_; }
    /// Returns the frame-independent key of an output, used for its checkpointed state and its index file.
    Digest output_key(const Scene::NamedOutput& output) const;
    Digest frame_key(const Scene::NamedOutput& output, int frame) const;
    /// Returns the key of an output that holds all of `frames` in one file.
    Digest movie_key(const Scene::NamedOutput& output, const FrameSelection& frames) const;
    ShotVersion version_of(const Scene::NamedOutput& output) const;
    /// Returns a digest of the whole scene and of this build.
    Digest fingerprint() const;

private:
    const Job& job_;
    InputDigests& input_digests_;
    Digest simulation_, render_setup_;
    std::string replay_version_;        // This distinguishes a replay's files from a simulation's.
    std::filesystem::path scene_file_;  // The path is relative to the output folder.
    std::vector<InputFile> render_setup_sequences_;
};

}  // namespace mote
