#include "shot/scene/assets.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "core/error.hpp"
#include "core/geometry/mesh/mesh_sequence.hpp"
#include "core/runtime/memory.hpp"
#include "io/camera/chan.hpp"
#include "io/files/input_file.hpp"
#include "io/images/bitmap_file.hpp"
#include "io/meshes/mesh_file.hpp"
#include "io/points/attribute_names.hpp"
#include "io/points/frame_conversion.hpp"
#include "io/points/point_file.hpp"
#include "io/vdb/vdb.hpp"
#include "shot/sequences/frame_path.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

/// Returns the frames of an input sequence to load. All of the scene's frames must exist. Any consecutive earlier ones
/// are included for a preroll, and one later one for the last frame's shutter.
FrameRange frames_of_sequence(const fs::path& name, const Clock& clock) {
    const auto exists = [&](int frame) {
        std::error_code ignored;
        return fs::exists(path_at(name, frame), ignored);
    };
    FrameRange range = clock.frames;
    for (int frame = range.first; frame <= range.last; ++frame) {
        if (!exists(frame))
            throw Error("{}: is missing; a sequence needs a file for each of frames {} to {}",
                        path_at(name, frame).string(), range.first, range.last);
    }
    while (exists(range.first - 1)) --range.first;
    if (exists(range.last + 1)) ++range.last;
    return range;
}

std::shared_ptr<const MeshSequence> read_sequence(const fs::path& name, const Clock& clock) {
    const auto path_of = [&](int frame) { return path_at(name, frame); };
    const FrameRange range = frames_of_sequence(name, clock);

    // A mesh may grow from nothing, but its faces can only be triangulated on a frame where they have an area.
    int model = clock.frames.first;
    TriangleMesh first = read_mesh_unchecked(path_of(model));
    while (!first.has_area() && model < clock.frames.last) first = read_mesh_unchecked(path_of(++model));
    if (!first.has_area())
        throw Error("{}: holds no faces with an area, nor does any other frame", path_of(clock.frames.first).string());

    const double bytes = range.count() * static_cast<double>(first.vertices.size() * sizeof(Vec3f));
    if (bytes > memory_limit())
        throw Error("{}: its sequence needs {}, more than {}", path_of(range.first).string(), describe_bytes(bytes),
                    describe_memory_limit());

    std::vector<MeshSequence::Vertices> frames;
    for (int frame = range.first; frame <= range.last; ++frame) {
        const TriangleMesh mesh = read_mesh_unchecked(path_of(frame));
        if (!mesh.has_topology_of(first)) {
            throw Error(
                "{}: has another topology ({} vertices, {} triangles) than {} ({} and {}); a sequence may only move "
                "its vertices",
                path_of(frame).string(), mesh.vertices.size(), mesh.triangles.size(),
                path_of(model).filename().string(), first.vertices.size(), first.triangles.size());
        }
        std::ranges::transform(mesh.vertices, frames.emplace_back(mesh.vertices.size()).begin(), &Vec3::as<float>);
    }
    return std::make_shared<MeshSequence>(std::move(first), std::move(frames), range.first, clock);
}

std::shared_ptr<const MeshSequence> read_meshes(const fs::path& path, const Clock& clock) {
    if (is_sequence_pattern(path)) return read_sequence(path, clock);
    return std::make_shared<MeshSequence>(read_mesh(path));
}

/// Makes a loader give the same object for the same file, however its path is spelled, for as long as that is in use.
template <class Loaded, class... More>
void memoize_loader(std::function<std::shared_ptr<const Loaded>(const fs::path&, const More&...)>& loader) {
    struct Shared {
        std::mutex mutex;
        std::map<std::tuple<fs::path, More...>, std::weak_ptr<const Loaded>> by_file;
    };
    loader = [shared = std::make_shared<Shared>(), load = loader](const fs::path& path, const More&... more) {
        std::error_code ignored;
        const std::tuple key(fs::weakly_canonical(fs::absolute(path).parent_path(), ignored) / path.filename(),
                             more...);
        const std::scoped_lock lock(shared->mutex);
        std::shared_ptr<const Loaded> loaded = shared->by_file[key].lock();
        if (!loaded) run_isolated([&] { shared->by_file[key] = loaded = load(path, more...); });
        return loaded;
    };
}

template <class... Loaders>
void digest_before_loading(const std::shared_ptr<InputDigests>& input_digests, Loaders&... loaders) {
    const auto wrap = [&](auto& loader) {
        loader = [input_digests, load = loader](const fs::path& path, const auto&... more) {
            try {
                input_digests->of_name(path);
            } catch (const Error&) {  // Loading it gives the better message.
            }
            return load(path, more...);
        };
    };
    (wrap(loaders), ...);
}

}  // namespace

fs::path path_at(const fs::path& path, int frame) {
    std::error_code ignored;
    return fs::exists(path, ignored) ? path : path.parent_path() / FramePath(path.filename().string()).at(frame);
}

void add_loaders(SceneContext& context, const std::shared_ptr<InputDigests>& input_digests) {
    const WarningHandler warn = [&context](const std::string& message) { context.file_warnings.push_back(message); };
    context.load_mesh = [&context](const fs::path& path) { return read_meshes(path, context.clock); };
    context.load_level_set = [](const fs::path& path, const std::string& grid) {
        return std::make_shared<MeshSequence>(read_level_set(path, grid));
    };
    context.mesh_level_set = mesh_of;
    context.load_fog = read_fog;
    context.load_bitmap = [warn](const fs::path& path) { return read_bitmap(path, warn); };
    context.load_camera_track = [&context](const fs::path& path) { return read_chan(path, context.clock); };
    context.path_at = path_at;
    context.frames_of_sequence = [&context](const fs::path& name) { return frames_of_sequence(name, context.clock); };
    context.load_points = [warn](const fs::path& path) {
        const WarningHandler warn_of_file = [&](const std::string& message) {
            warn(fmt::format("{}: {}", path.string(), message));
        };
        PointTable table = read_points_in_scene_units(path, warn_of_file);
        // A column that has a standard name but was not taken for that attribute would pose as it in the outputs.
        std::erase_if(table.columns,
                      [](const Column& column) { return !column.is_standard && is_standard_name(column.name); });
        warn_of_integer_colors(table, warn_of_file);
        AttributeSet kept{Attribute::position, Attribute::velocity, Attribute::radius, Attribute::color};
        kept.add_custom();
        return std::make_shared<const Frame>(with_error_prefix(path.string(), [&] { return frame_of(table, kept); }));
    };
    context.load_vector_field = read_vector_field;
    memoize_loader(context.load_mesh);
    memoize_loader(context.load_level_set);
    memoize_loader(context.load_points);
    memoize_loader(context.load_vector_field);
    digest_before_loading(input_digests, context.load_mesh, context.load_level_set, context.load_fog,
                          context.load_bitmap, context.load_camera_track, context.load_points,
                          context.load_vector_field);
}

}  // namespace mote
