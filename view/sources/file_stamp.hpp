#pragma once

#include <filesystem>

namespace mote {

/// What tells one version of a file from the next without reading it. It is all zeros for a missing file.
struct FileStamp {
    std::uint64_t inode = 0;
    std::int64_t size = 0;
    std::chrono::nanoseconds changed{};  ///< Since the epoch.
    bool is_folder = false;

    static FileStamp of(const std::filesystem::path& path);
    std::string text() const;
    friend bool operator==(const FileStamp&, const FileStamp&) = default;
};

}  // namespace mote
