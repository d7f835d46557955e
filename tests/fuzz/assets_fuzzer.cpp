// The mesh, picture, movie and volume formats that mote parses itself. Each parser gets every input.

#include <cstdint>
#include <functional>

#include "core/error.hpp"
#include "core/geometry/mesh/mesh_interior.hpp"
#include "io/images/image_file.hpp"
#include "io/meshes/mesh_file.hpp"
#include "io/movies/mp4_reader.hpp"
#include "io/vdb/vdb_grid_selection.hpp"

namespace {

bool is_accepted(const std::function<void()>& parse) {
    try {
        parse();
        return true;
    } catch (const mote::Error&) {
        return false;
    }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace mote;
    const std::string bytes(reinterpret_cast<const char*>(data), size);
    for (const auto parse : {parse_obj, parse_stl, parse_ply_mesh, parse_houdini_mesh})
        is_accepted([&] { static_cast<void>(MeshInterior(parse(bytes, "fuzz")).open_edges()); });
    is_accepted([&] { parse_obj_polyline(bytes, "fuzz"); });
    is_accepted([&] { parse_hdr(bytes); });
    is_accepted([&] { parse_movie_index(bytes); });
    is_accepted([&] { choose_grid(VdbLayout(bytes), GridKind::vector, "", "fuzz"); });
    return 0;
}
