#include "io/meshes/mesh_file.hpp"

#include "core/error.hpp"
#include "core/math/portable_math.hpp"
#include "core/runtime/text.hpp"
#include "io/files/file_format.hpp"
#include "io/files/input_file.hpp"
#include "io/scenes/object_selection.hpp"

namespace mote {

TriangleMesh read_mesh_unchecked(const std::filesystem::path& path) {
    const std::string name = path.string();
    if (is_scene_file(path)) {
        const ObjectSelection meshes(open_scene_file(path), "", ObjectSelection::Use::mesh);
        return mesh_at(meshes, meshes.start());
    }
    switch (format_of_name(lower_case(name).ends_with("geo.gz") ? path.stem() : path)) {
        case FileFormat::obj: return parse_obj(read_file(path), name);
        case FileFormat::ply: return parse_ply_mesh(read_file(path), name);
        case FileFormat::stl: return parse_stl(read_file(path), name);
        case FileFormat::classic_bgeo:
        case FileFormat::houdini_json:
        case FileFormat::houdini_blosc: return parse_houdini_mesh(read_file(path), name);
        default:
            throw Error("{}: is not a known mesh format; use .obj, .ply, .stl, .bgeo.sc, .abc, .usd, .gltf or .glb",
                        name);
    }
}

TriangleMesh read_mesh(const std::filesystem::path& path) {
    TriangleMesh mesh = read_mesh_unchecked(path);
    if (!mesh.has_area())
        throw Error("{}: holds no faces{}", path.string(), mesh.triangles.empty() ? "" : " with an area");
    return mesh;
}

Vec3 take_vertex(std::string_view& line, std::string_view name, std::size_t line_number) {
    Vec3 vertex{};
    for (int axis = 0; axis < 3; ++axis) {
        const std::string_view word = take_word(line);
        if (word.empty()) throw Error("{}:{}: a vertex needs three coordinates", name, line_number);
        const auto value = parse_number(word);
        if (!value || std::abs(*value) > largest_float)
            throw Error("{}:{}: '{}' is not a finite number", name, line_number, word.substr(0, 40));
        vertex[axis] = *value;
    }
    return vertex;
}

}  // namespace mote
