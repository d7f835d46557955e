#pragma once

#include "io/scenes/object_selection.hpp"
#include "shot/sequences/file_sequence.hpp"

namespace mote {

/// Returns the frames that lie within a selection's times, if frame F is at F / fps seconds plus `time_offset`.
std::vector<int> frames_within(const ObjectSelection& selection, const FrameRate& fps, double time_offset = 0);
/// Returns a file's own frame rate, or else 24.
FrameRate frame_rate_of(const SceneFile& file);

/// The point cache that a command names: a sequence of files, a scene file that holds many frames, or one file that
/// stands for every frame.
class FrameSource {
public:
    /// How a scene file is read.
    struct Options {
        std::string object{};
        std::optional<FrameRate> fps{};  ///< By default, the file's own.
        double time_offset = 0;
    };

    /// Throws Error if it is a scene file that cannot be opened, or if `options` pick from any other.
    FrameSource(const std::filesystem::path& path, Options options);

    const FileSequence& files() const { return files_; }
    const Options& options() const { return options_; }
    /// True if one file holds frames that are told apart by their times, even if there is just one.
    bool has_times() const { return selection_ && !selection_->times().is_empty(); }
    bool has_frames() const { return files_.has_frames() || (selection_ && selection_->times().varies()); }
    /// Returns the frames in rising order. Call it only if there are times or frames.
    std::vector<int> frames() const;

    /// Reads the points in metres, with Y up. `warn` gets the table's warnings.
    PointTable points(int frame, const WarningHandler& warn) const;

    /// A moment of some objects.
    struct Moment {
        ObjectSelection selection;
        double seconds;
    };
    /// Returns nothing unless the frame is in a scene file.
    std::optional<Moment> moment(int frame) const;

private:
    FileSequence files_;
    Options options_;
    std::optional<ObjectSelection> selection_;
};

}  // namespace mote
