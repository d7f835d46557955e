#include "shot/assets.hpp"

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/geometry/mesh_sequence.hpp"
#include "core/memory.hpp"
#include "io/meshes/mesh_file.hpp"
#include "io/ply_reader.hpp"
#include "io/vdb.hpp"
#include "shot/frame_path.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

/// All of the scene's frames must be there. Those around them count too, as far as they go: for
/// a preroll, and for the last frame's shutter.
std::shared_ptr<const MeshSequence> read_sequence(const fs::path& folder, const FramePath& name, const Clock& clock) {
    const auto path_of = [&](int frame) { return folder / name.at(frame); };
    const auto exists = [&](int frame) {
        std::error_code ignored;
        return fs::exists(path_of(frame), ignored);
    };
    FrameRange range = clock.frames;
    for (int frame = range.first; frame <= range.last; ++frame) {
        if (!exists(frame))
            throw Error("{}: is missing; a mesh sequence needs a file for each of frames {} to {}",
                        path_of(frame).string(), range.first, range.last);
    }
    TriangleMesh first = read_mesh(path_of(range.first));
    while (exists(range.first - 1)) --range.first;
    if (exists(range.last + 1)) ++range.last;

    const double bytes = (range.last - range.first + 1.0) * static_cast<double>(first.vertices.size() * sizeof(Vec3f));
    if (bytes > machine_memory())
        throw Error("{}: its sequence needs {} of this machine's {}", path_of(range.first).string(),
                    describe_bytes(bytes), describe_bytes(machine_memory()));

    std::vector<MeshSequence::Vertices> frames;
    for (int frame = range.first; frame <= range.last; ++frame) {
        const TriangleMesh mesh = read_mesh(path_of(frame));
        if (!mesh.has_topology_of(first)) {
            throw Error(
                "{}: has another topology ({} vertices, {} triangles) than {} ({} and {}); a sequence may only move "
                "its vertices",
                path_of(frame).string(), mesh.vertices.size(), mesh.triangles.size(), name.at(clock.frames.first),
                first.vertices.size(), first.triangles.size());
        }
        std::ranges::transform(mesh.vertices, frames.emplace_back(mesh.vertices.size()).begin(), &Vec3::as<float>);
    }
    return std::make_shared<MeshSequence>(std::move(first), std::move(frames), range.first, clock);
}

std::shared_ptr<const MeshSequence> read_meshes(const fs::path& path, const Clock& clock) {
    const FramePath name(path.filename().string());
    std::error_code ignored;
    if (name.has_frame_number() && !fs::exists(path, ignored)) return read_sequence(path.parent_path(), name, clock);
    return std::make_shared<MeshSequence>(read_mesh(path));
}

}  // namespace

void add_loaders(SceneContext& context) {
    using Meshes = std::map<std::pair<fs::path, std::string>, std::shared_ptr<const MeshSequence>>;
    context.load_mesh = [&context, loaded = Meshes()](const fs::path& path) mutable {
        auto& meshes = loaded[{path, ""}];
        if (!meshes) meshes = read_meshes(path, context.clock);
        return meshes;
    };
    context.load_level_set = [loaded = Meshes()](const fs::path& path, const std::string& grid) mutable {
        auto& meshes = loaded[{path, grid}];
        if (!meshes) meshes = std::make_shared<MeshSequence>(read_level_set(path, grid));
        return meshes;
    };
    context.load_points = [](const fs::path& path) { return std::make_shared<const Frame>(read_ply_points(path)); };
    context.load_vector_field = read_vector_field;
}

}  // namespace mote
