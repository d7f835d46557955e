#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>

namespace mote {

class RegularFile;

/// The subfolder of an output folder that holds temporary files and bookkeeping.
inline constexpr std::string_view metadata_folder = ".mote";

/// A file that appears whole or not at all, even after a power cut. It is written under a temporary name, and `commit`
/// syncs it to the disk and renames it. If it is never committed it is removed, and an earlier file stays as it was.
class StagedFile {
public:
    /// Creates the folders of both paths. Like every other failure, throws an Error that names the target.
    StagedFile(std::filesystem::path target, const std::filesystem::path& staging_folder);
    /// Stages a file that lies outside any output folder in a bookkeeping folder beside it, which is then removed if it
    /// is empty.
    explicit StagedFile(const std::filesystem::path& target);
    ~StagedFile();
    StagedFile(const StagedFile&) = delete;
    StagedFile& operator=(const StagedFile&) = delete;

    /// Several threads may write at once. In the end each byte must have been written exactly once.
    void write(std::string_view bytes, std::uint64_t offset = 0);

    /// Copies bytes of another file within the kernel. Only one thread may do so at a time.
    void copy_from(const RegularFile& source, std::uint64_t begin, std::uint64_t size, std::uint64_t offset);

    /// Writes after all the bytes written so far.
    void append(std::string_view bytes) { write(bytes, written_); }
    /// Appends `bytes_of(begin, end)` for consecutive chunks, which are made a few at a time, in parallel.
    void append_chunks(std::size_t count, std::size_t chunk_size,
                       const std::function<std::string(std::size_t, std::size_t)>& bytes_of);

    /// Writes the whole file through a seekable stream, for a library that needs one.
    void write_as_stream(const std::function<void(std::iostream&)>& write_to);

    /// The temporary path. Another program may write the file there, after which `count_as_written` must be called.
    const std::filesystem::path& temporary() const { return temporary_; }
    void count_as_written() { written_ = std::filesystem::file_size(temporary_); }

    /// Starts writing the file back to the disk, and returns at once.
    void start_sync() const;
    /// Has a large file written back to the disk while it is still being made, which shortens the wait in `sync`.
    void sync_while_writing() { syncs_while_writing_ = true; }
    /// Waits until the file is on the disk, and closes it, still under its temporary name.
    void sync();
    void commit();
    /// Renames the file without syncing it. This suits bookkeeping that is verified on reading and can be made again.
    void commit_without_sync();

    const std::filesystem::path& target() const { return target_; }
    std::uint64_t size() const { return written_; }

private:
    [[noreturn]] void fail(int error_number) const;
    void count_bytes(std::uint64_t count);
    void close_and_check();
    void make_folder(const std::filesystem::path& folder) const;

    std::filesystem::path target_;
    std::filesystem::path temporary_;
    std::filesystem::path temporary_folder_;
    int descriptor_ = -1;
    bool syncs_while_writing_ = false;
    std::atomic<std::uint64_t> written_ = 0;
};

}  // namespace mote
