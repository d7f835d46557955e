#include "io/scenes/scene_file.hpp"

#include <map>
#include <mutex>

#include "core/runtime/memory.hpp"
#include "io/files/file_format.hpp"

namespace mote {
namespace {

/// An .abc that is no Alembic file of today is left to the Alembic reader, which says what is wrong.
FileFormat scene_format_of(std::string_view start, const std::filesystem::path& name) {
    const FileFormat by_content = sniff_format(start);
    return by_content != FileFormat::unknown ? by_content : format_of_name(name);
}

SceneFilePtr read_scene(const ByteSource& source, const std::string& name,
                        const std::optional<std::filesystem::path>& path) {
    return with_error_prefix(name, [&] {
        const std::string start = source.text({0, min(source.size(), signature_bytes)});
        const FileFormat format = scene_format_of(start, name);
        if (!is_scene_format(format) || start.empty()) throw not_a_cache_error(start, name);
        if (const std::string first = source.text({0, min<std::size_t>(source.size(), 64)});
            first.starts_with("version https://git-lfs"))
            throw not_a_cache_error(first, name);
        std::shared_ptr<SceneFile> file =
            format == FileFormat::alembic
                ? read_alembic(source)
                : (format == FileFormat::gltf ? read_gltf(source.text({0, source.size()}), name)
                                              : read_usd(source, path));
        file->name = name;
        return file;
    });
}

struct OpenSceneFiles {
    std::mutex mutex;
    std::map<std::pair<std::filesystem::path, std::filesystem::file_time_type>, std::weak_ptr<const SceneFile>> files;
};

OpenSceneFiles& open_scene_files() {
    static OpenSceneFiles open;
    return open;
}

}  // namespace

bool is_scene_file(const std::filesystem::path& path) {
    std::error_code ignored;
    const bool is_file = std::filesystem::is_regular_file(path, ignored);
    return is_scene_format(scene_format_of(is_file ? read_start(path, signature_bytes) : "", path));
}

SceneFilePtr open_scene_file(const std::filesystem::path& path) {
    auto& [mutex, open_files] = open_scene_files();
    const ByteSource source(path);
    const std::pair key(std::filesystem::absolute(path), std::filesystem::last_write_time(path));
    {
        const std::scoped_lock lock(mutex);
        std::erase_if(open_files, [](const auto& entry) { return entry.second.expired(); });
        if (SceneFilePtr known = open_files[key].lock()) return known;
    }
    SceneFilePtr file = read_scene(source, path.string(), path);
    const std::scoped_lock lock(mutex);
    open_files[key] = file;
    return file;
}

void forget_open_scene_files() {
    const std::scoped_lock lock(open_scene_files().mutex);
    open_scene_files().files.clear();
}

SceneFilePtr parse_scene_file(const SharedBytes& bytes, const std::string& name) {
    return read_scene(ByteSource(bytes), name, std::nullopt);
}

void require_room_for_copies(double bytes) {
    constexpr double most_bytes = 32e9;
    if (bytes > min(memory_limit(), most_bytes))
        throw Error("has so many copies of its meshes that they need more than {}",
                    memory_limit() < most_bytes ? describe_memory_limit() : describe_bytes(most_bytes));
}

}  // namespace mote
