#include "io/meshes/mesh_file.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/math.hpp"
#include "core/text.hpp"
#include "io/input_file.hpp"

namespace mote {

TriangleMesh read_mesh(const std::filesystem::path& path) {
    const std::string name = path.string();
    const std::string extension = lower_case(path.extension().string());
    if (extension != ".obj" && extension != ".stl")
        throw Error("{}: is not a known mesh format; use .obj or .stl", name);
    TriangleMesh mesh = (extension == ".obj" ? parse_obj : parse_stl)(read_file(path), name);

    const auto has_area = [&](const auto& triangle) {
        const auto& [a, b, c] = triangle;
        return cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a]) != Vec3{};
    };
    if (std::ranges::none_of(mesh.triangles, has_area))
        throw Error("{}: holds no faces{}", name, mesh.triangles.empty() ? "" : " with an area");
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
