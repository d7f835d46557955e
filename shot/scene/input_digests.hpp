#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <vector>

#include "core/runtime/digest.hpp"

namespace mote {

/// Memoizes the digests of input files. Ask for a file's digest before reading it: if the file is then replaced, what
/// was made from it counts as out of date, never as made from the new file.
class InputDigests {
public:
    Digest of_file(const std::filesystem::path& file);
    /// Returns one digest of all the files that a name in a scene stands for.
    Digest of_name(const std::filesystem::path& name);

private:
    std::mutex mutex_;
    std::map<std::filesystem::path, Digest> files_, names_;
};

/// Returns the files that a name in a scene stands for: every frame of a sequence, and the files that a glTF names.
std::vector<std::filesystem::path> expand_file_pattern(const std::filesystem::path& name);

}  // namespace mote
