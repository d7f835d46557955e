#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <string_view>

namespace mote {

/// A file that appears whole or not at all. It is written under a temporary name, checked, and
/// renamed by `commit`; without that it is removed, and an earlier file stays as it was.
class StagedFile {
public:
    /// Creates the folders of both paths. Like every other failure, throws an Error that names the target.
    StagedFile(std::filesystem::path target, const std::filesystem::path& staging_folder);
    ~StagedFile();
    StagedFile(const StagedFile&) = delete;
    StagedFile& operator=(const StagedFile&) = delete;

    /// Several threads may write at once. In the end each byte must have been written exactly once.
    void write(std::string_view bytes, std::uint64_t offset = 0);

    /// Another program may write it here instead, and then what it left is counted.
    const std::filesystem::path& temporary() const { return temporary_; }
    void count_as_written() { written_ = std::filesystem::file_size(temporary_); }

    void commit();
    std::uint64_t size() const { return written_; }

private:
    [[noreturn]] void fail(int error_number) const;
    void make_folder(const std::filesystem::path& folder) const;

    std::filesystem::path target_;
    std::filesystem::path temporary_;
    int descriptor_ = -1;
    std::atomic<std::uint64_t> written_ = 0;
};

}  // namespace mote
