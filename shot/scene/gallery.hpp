#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mote {

struct BuiltInFile {
    std::string_view name, bytes;
};

/// All of `scenes/`, by name. The build generates this function.
std::span<const BuiltInFile> gallery_files();

struct GalleryScene {
    std::string name, summary;
};

std::vector<GalleryScene> gallery_scenes();

/// Writes a scene, the files that it names and the JSON Schema, and returns their paths, the scene's first. Unless it
/// `replaces`, it writes nothing if a file with other content is in the way.
std::vector<std::filesystem::path> write_gallery_scene(std::string_view name, const std::filesystem::path& folder,
                                                       bool replaces);

}  // namespace mote
