#pragma once

#include "shot/batch/file_record.hpp"
#include "shot/pipeline/job.hpp"

namespace mote {

/// A recipe is the digest of all that decides some bytes, but for the build: settings, the content
/// of input files, and the frame.
class CacheKeys {
public:
    explicit CacheKeys(const Job& job);

    const Digest& simulation_key() const { return simulation_; }
    /// Of what an output remembers, or of its index.
    Digest output_key(const Scene::NamedOutput& output) const;
    Digest frame_key(const Scene::NamedOutput& output, int frame) const;
    /// Of an output that is one file.
    Digest movie_key(const Scene::NamedOutput& output, const FrameSelection& frames) const;
    ShotVersion version_of(const Scene::NamedOutput& output) const;
    /// Of the scene as a whole, and this build.
    Digest fingerprint() const;

private:
    const Job& job_;
    InputDigests& input_digests_;
    Digest simulation_, render_setup_;
    std::string replay_version_;        // What tells a replay's files from those of a run.
    std::filesystem::path scene_file_;  // Relative to the output folder.
    std::vector<std::filesystem::path> render_setup_sequences_;
};

}  // namespace mote
