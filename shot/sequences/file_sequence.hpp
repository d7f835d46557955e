#pragma once

#include <filesystem>

#include "shot/sequences/frame_path.hpp"

namespace mote {

/// A path from the command line, which may name one file per frame. The leading part that exists on disk is taken
/// literally, so a folder may have a # in its name.
class FileSequence {
public:
    explicit FileSequence(const std::filesystem::path& path);

    bool has_frames() const { return pattern_.has_frame_number(); }
    std::filesystem::path at(int frame) const { return has_frames() ? folder_ / pattern_.at(frame) : given_; }
    const std::filesystem::path& given() const { return given_; }
    const std::filesystem::path& folder() const { return folder_; }
    const FramePath& pattern() const { return pattern_; }

    /// Returns the frames that have a file, in rising order.
    std::vector<int> frames_if_any() const;
    /// Works like `frames_if_any`, but throws Error if there are no frames.
    std::vector<int> frames() const;

private:
    std::filesystem::path given_, folder_;
    FramePath pattern_;
};

/// Formats frames for a message, as in "1-4, 7, 9-12".
std::string describe_frames(const std::vector<int>& rising);

}  // namespace mote
