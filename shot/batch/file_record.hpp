#pragma once

#include <filesystem>
#include <optional>

#include "core/animation/clock.hpp"
#include "core/runtime/digest.hpp"

namespace mote {

/// Which shot an output's files belong to.
struct ShotVersion {
    Digest digest;     ///< Equal for all the frames of one version of an output.
    Digest particles;  ///< Of the settings of the emitters and the forces.
    /// The simulation's recipe for a cache that holds all its particles and attributes, and otherwise "-".
    Digest whole_simulation;
    FrameRange frames;
    std::filesystem::path scene;  ///< The scene file, relative to the output folder.
};

/// What an output folder remembers of one file. It is stored as three lines with the digests, and then a fourth
/// with the rest, which mote 0.1.0 neither wrote nor reads.
struct FileRecord {
    Digest cache_key, build, content;
    std::optional<ShotVersion> shot{};
    bool is_partial = false;  ///< It is a movie of only some of the shot's frames.
    std::filesystem::path file{};

    std::string text() const;
    /// Has an empty recipe if the record is missing.
    static FileRecord read(const std::filesystem::path& record);
};

/// The folder of an output folder's records.
std::filesystem::path records_folder(const std::filesystem::path& output_folder);

/// Where the record of a file is kept. `file` is relative to the output folder, or absolute.
std::filesystem::path record_path(const std::filesystem::path& output_folder, const std::filesystem::path& file);

/// The record of any file, from the nearest output folder above it that has one.
std::optional<FileRecord> find_record(const std::filesystem::path& file);

}  // namespace mote
