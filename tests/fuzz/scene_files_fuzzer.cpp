// Alembic, USD text and glTF, each read for all its uses.

#include <cstdint>

#include "core/error.hpp"
#include "io/scenes/object_selection.hpp"

namespace {

void read_as(const mote::SceneFilePtr& file, mote::ObjectSelection::Use use) {
    using namespace mote;
    const ObjectSelection selection(file, "", use);
    const double seconds = selection.start() + 0.03;
    if (use == ObjectSelection::Use::camera) {
        camera_at(selection, seconds);
    } else if (use == ObjectSelection::Use::points) {
        // The columns are views, so only reading them all shows one that is out of bounds.
        const PointTable table = points_at(selection, seconds);
        if (table.count > 0) gather_rows(table, std::array{0U, static_cast<std::uint32_t>(table.count - 1)});
    } else {
        mesh_at(selection, seconds);
        vertices_at(selection, seconds + 0.01, seconds);
        if (selection.motion().varies())
            divisions_needed(selection, selection.motion().last - selection.motion().first, 4);
    }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace mote;
    using Use = ObjectSelection::Use;
    SceneFilePtr file;
    for (const Use use : {Use::mesh, Use::points, Use::camera}) {
        try {
            // Alembic and USD are told by their content, whatever the name says.
            if (!file)
                file = parse_scene_file(SharedBytes::copy_of({reinterpret_cast<const char*>(data), size}), "fuzz.gltf");
            read_as(file, use);
        } catch (const Error&) {
            if (!file) break;
        }
    }
    return 0;
}
