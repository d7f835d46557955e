#pragma once

#include <filesystem>
#include <optional>

#include "core/animation/clock.hpp"
#include "core/runtime/digest.hpp"

namespace mote {

/// Identifies the version of the shot that an output's files were made from.
struct ShotVersion {
    Digest digest;     ///< Equal for all the frames of one version of an output.
    Digest particles;  ///< The digest of the emitters' and forces' settings.
    /// The simulation's cache key if the output is a lossless cache of all particles, and otherwise "-".
    Digest whole_simulation;
    FrameRange frames;
    std::filesystem::path scene;  ///< The scene file, relative to the output folder.
};

/// An output folder's metadata for one file: its cache key, the build that wrote it, and its checksum. It is stored as
/// three lines with those digests, and a fourth with the rest, which mote 0.1.0 neither writes nor reads.
struct FileRecord {
    Digest cache_key, build, content;
    std::optional<ShotVersion> shot{};
    bool is_partial = false;  ///< True for a movie of only some of the shot's frames.
    std::filesystem::path file{};

    std::string text() const;
    /// The result has an empty `cache_key` if the record is missing.
    static FileRecord read(const std::filesystem::path& record);
};

/// Returns the folder that holds an output folder's records.
std::filesystem::path records_folder(const std::filesystem::path& output_folder);

/// Returns the path of a file's record. `file` is relative to the output folder, or absolute.
std::filesystem::path record_path(const std::filesystem::path& output_folder, const std::filesystem::path& file);

/// Returns a file's record from the nearest output folder above it that has one.
std::optional<FileRecord> find_record(const std::filesystem::path& file);

}  // namespace mote
