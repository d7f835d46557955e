#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <map>
#include <optional>

#include "core/error.hpp"

namespace mote {

/// The files that a command reads and must not overwrite. They are identified by inode, whatever path leads to them.
class InputFiles {
public:
    void add(const std::filesystem::path& file) {
        if (const auto identity = identity_of(file)) files_.emplace(*identity, file);
    }
    void refuse_to_write(const std::filesystem::path& file) const {
        const auto found = files_.find(identity_of(file).value_or(Identity{}));
        if (found != files_.end()) throw Error("would overwrite the input {}", found->second.string());
    }

private:
    using Identity = std::pair<dev_t, ino_t>;

    static std::optional<Identity> identity_of(const std::filesystem::path& file) {
        struct stat status {};
        // A folder on the way, as in out/../cow.obj, may not have been made yet.
        std::error_code ignored;
        if (stat(file.c_str(), &status) != 0 &&
            (file == file.lexically_normal() ||
             stat(std::filesystem::weakly_canonical(file, ignored).c_str(), &status) != 0))
            return std::nullopt;
        return Identity{status.st_dev, status.st_ino};
    }

    std::map<Identity, std::filesystem::path> files_;
};

}  // namespace mote
