#include "view/sources/file_stamp.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

namespace mote {

FileStamp FileStamp::of(const std::filesystem::path& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) return {};
    return {status.st_ino, status.st_size,
            std::chrono::seconds(status.st_ctim.tv_sec) + std::chrono::nanoseconds(status.st_ctim.tv_nsec),
            S_ISDIR(status.st_mode)};
}

std::string FileStamp::text() const { return fmt::format("{} {} {}", inode, size, changed.count()); }

}  // namespace mote
