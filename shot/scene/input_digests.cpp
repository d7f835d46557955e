#include "shot/scene/input_digests.hpp"

#include <algorithm>
#include <random>

#include "io/files/file_format.hpp"
#include "io/files/input_file.hpp"
#include "io/meshes/mesh_file.hpp"
#include "io/scenes/scene_file.hpp"
#include "shot/scene/assets.hpp"
#include "shot/scene/gallery.hpp"
#include "shot/sequences/file_sequence.hpp"

namespace mote {

Digest InputDigests::of_file(const std::filesystem::path& file) {
    if (const std::optional<std::string_view> bytes = built_in_bytes(file)) return digest_of(*bytes);
    if (const std::lock_guard lock(mutex_); files_.contains(file)) return files_[file];
    std::error_code ignored;
    // A pipe can be read only once, and the next run's may hold anything.
    Digest content =
        std::filesystem::is_fifo(file, ignored) ? std::to_string(std::random_device()()) : digest_of_file(file);
    // A stage also changes with the layers that it is composed of.
    if (format_of_name(file) == FileFormat::usd && is_scene_file(file))
        content = open_scene_file(file)->composed_digest.value_or(content);
    const std::lock_guard lock(mutex_);
    return files_.emplace(file, content).first->second;
}

Digest InputDigests::of_name(const std::filesystem::path& name) {
    if (const std::lock_guard lock(mutex_); names_.contains(name)) return names_[name];
    std::vector<std::string> parts{name.filename().string()};
    for (const std::filesystem::path& file : expand_file_pattern(name))
        parts.insert(parts.end(), {file.filename().string(), of_file(file)});
    const std::lock_guard lock(mutex_);
    return names_.emplace(name, digest_of_all(parts)).first->second;
}

std::vector<std::filesystem::path> expand_file_pattern(const std::filesystem::path& name) {
    std::vector<std::filesystem::path> files;
    if (const FileSequence sequence(name); is_sequence_pattern(name)) {
        for (const int frame : sequence.frames_if_any()) files.push_back(sequence.at(frame));
    } else {
        files.push_back(name);
    }
    for (std::size_t i = 0, count = files.size(); i < count; ++i) {
        if (format_of_name(files[i]) == FileFormat::gltf)
            std::ranges::copy(files_of_gltf(files[i]), std::back_inserter(files));
    }
    return files;
}

}  // namespace mote
