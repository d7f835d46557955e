#pragma once

#include "shot/batch/file_record.hpp"
#include "shot/order.hpp"

namespace mote {

/// A recipe is the digest of all that decides some bytes, but for the build: settings, the content
/// of input files, and the frame.
class Recipes {
public:
    explicit Recipes(const Order& order);

    const Digest& of_simulation() const { return simulation_; }
    /// Of what an output remembers, or of its index.
    Digest of_output(const Scene::NamedOutput& output) const;
    Digest of_frame(const Scene::NamedOutput& output, int frame) const;
    /// Of an output that is one file.
    Digest of_frames(const Scene::NamedOutput& output, const FrameSelection& frames) const;
    ShotVersion version_of(const Scene::NamedOutput& output) const;
    /// Of the scene as a whole, and this build.
    Digest of_everything() const;

private:
    const Order& order_;
    InputContents& contents_;
    Digest simulation_, studio_;
    std::string replayed_;              // What tells a replay's files from those of a run.
    std::filesystem::path scene_file_;  // Relative to the output folder.
    std::vector<std::filesystem::path> studio_sequences_;
};

}  // namespace mote
