#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <vector>

#include "core/runtime/digest.hpp"

namespace mote {

/// The digests of input files, each as it was when first asked for. Ask before reading one: if it
/// is then replaced, what was made from it counts as out of date, never as made from the new one.
class InputDigests {
public:
    Digest of_file(const std::filesystem::path& file);
    /// Of all the files that a name in a scene stands for.
    Digest of_name(const std::filesystem::path& name);

private:
    std::mutex mutex_;
    std::map<std::filesystem::path, Digest> files_, names_;
};

/// The files that a name in a scene stands for.
std::vector<std::filesystem::path> expand_file_pattern(const std::filesystem::path& name);

}  // namespace mote
