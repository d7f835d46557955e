#pragma once

#include <filesystem>
#include <functional>

#include "io/files/commit_queue.hpp"
#include "shot/batch/file_record.hpp"

namespace mote {

/// How a file on disk compares with its record and with the cache key that is wanted.
enum class FileStatus { up_to_date, missing, outdated, other_build, damaged };

/// An output folder, with its record of what each file was made from. Any number of runs may share one, and they need
/// no locks. Files are named by their paths within it, or absolutely.
class OutputFolder {
public:
    /// The constructor does not touch the disk.
    OutputFolder(std::filesystem::path path, bool accepts_any_build)
        : path_(std::move(path)), accepts_any_build_(accepts_any_build) {}

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(const std::filesystem::path& file) const { return path_ / file; }
    std::filesystem::path metadata_path() const { return path_ / metadata_folder; }
    std::filesystem::path staging() const { return metadata_path() / "staging"; }

    bool accepts(const Digest& build) const { return accepts_any_build_ || build == build_digest(); }

    bool has(const std::filesystem::path& file) const;
    FileRecord record_of(const std::filesystem::path& file) const { return FileRecord::read(record_path(path_, file)); }

    /// A file is up to date if it exists, has that cache key, comes from an accepted build, and passes its checksum.
    FileStatus status(const std::filesystem::path& file, const Digest& cache_key) const;
    bool is_up_to_date(const std::filesystem::path& file, const Digest& cache_key) const {
        return status(file, cache_key) == FileStatus::up_to_date;
    }

    /// Returns a temporary file to write and then to publish.
    std::unique_ptr<StagedFile> stage(const std::filesystem::path& file) const;
    /// Completes the file's record, and returns its size. A file in the metadata folder is renamed into place at once;
    /// any other follows once it has been synced to disk.
    std::uint64_t publish(const std::filesystem::path& file, FileRecord record,
                          std::unique_ptr<StagedFile> staged) const;
    /// Waits until all published files are in place.
    void flush() const { commits_.flush(); }

    /// Removes a file and its record.
    void remove(const std::filesystem::path& file) const;

private:
    std::filesystem::path path_;
    bool accepts_any_build_;
    mutable CommitQueue commits_;
};

}  // namespace mote
