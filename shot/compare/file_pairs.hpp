#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/file_contents.hpp"
#include "shot/sequences/frame_selection.hpp"
#include "shot/sequences/frame_source.hpp"

namespace mote {

/// Two corresponding files, one from each side of a diff.
struct FilePair {
    std::string name;
    std::string series;  ///< The name, with #### for its frame.
    std::optional<int> frame;
    std::optional<std::filesystem::path> a, b;  ///< A side is empty if its file is missing.
    /// True if the pair was found in a folder, where it need not be in a format that mote reads.
    bool is_from_folder = false;
    /// For each side that is one frame of an animated file, which frame that is.
    std::array<std::optional<FrameSource::Moment>, 2> moments{};

    /// Side 0 is A.
    FileContents read(std::size_t side) const {
        return moments[side] ? contents_at(moments[side]->selection, moments[side]->seconds)
                             : read_contents(side == 0 ? *a : *b);
    }
};

/// The paths that `mote diff` compares, and the filters on their files.
struct DiffInputs {
    std::filesystem::path a, b;  ///< Two files, two folders, or two of sequences and animated files.
    std::optional<FrameSelection> frames{};
    std::vector<std::string> excluded{};  ///< Globs, of names or of paths within the folders.
    std::filesystem::path report_folder{};
};

/// Returns the files and frames of a folder, a sequence or a file, as side A of pairs. An empty folder gives none.
std::vector<FilePair> list_frames(const std::filesystem::path& path);

/// Returns the pairs by frame and then by name; those without a frame come last. Throws Error if there are none.
std::vector<FilePair> pair_files(const DiffInputs& inputs);

}  // namespace mote
