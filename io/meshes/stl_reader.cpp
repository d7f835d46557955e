#include <cstring>

#include "core/error.hpp"
#include "core/runtime/text.hpp"
#include "io/files/input_file.hpp"
#include "io/meshes/mesh_file.hpp"

namespace mote {
namespace {

constexpr std::size_t stl_header_bytes = 84;
constexpr std::size_t record_bytes = 50;

template <class T>
T load(std::string_view bytes, std::size_t offset) {
    T value{};
    std::memcpy(&value, bytes.data() + offset, sizeof value);
    return value;
}

void close_triangle(TriangleMesh& mesh) {
    const auto end = static_cast<std::uint32_t>(mesh.vertices.size());
    mesh.triangles.push_back({end - 3, end - 2, end - 1});
}

TriangleMesh parse_binary(std::string_view bytes, std::string_view name) {
    if (bytes.size() < stl_header_bytes)
        throw Error("{}: is truncated or not an STL file: it has only {} bytes", name, bytes.size());
    const std::size_t count = load<std::uint32_t>(bytes, stl_header_bytes - 4);
    const std::size_t present = (bytes.size() - stl_header_bytes) / record_bytes;
    if (present < count)
        throw Error("{}: is truncated or not an STL file: it promises {} triangles and holds {}", name, count, present);

    TriangleMesh mesh;
    mesh.vertices.reserve(3 * count);
    for (std::size_t i = 0; i < count; ++i) {
        for (const Vec3f& corner :
             load<std::array<Vec3f, 3>>(bytes, stl_header_bytes + i * record_bytes + sizeof(Vec3f))) {
            if (!is_finite(corner)) throw Error("{}: triangle {} has a coordinate that is not finite", name, i + 1);
            mesh.vertices.push_back(corner.as<double>());
        }
        close_triangle(mesh);
    }
    return mesh;
}

TriangleMesh parse_text(std::string_view text, std::string_view name) {
    TriangleMesh mesh;
    bool is_closed = false;
    for (std::size_t line_number = 1; !text.empty(); ++line_number) {
        std::string_view line = take_line(text);
        const std::string keyword = lower_case(take_word(line));
        if (keyword == "vertex") mesh.vertices.push_back(take_vertex(line, name, line_number));
        if (keyword == "endloop") {
            const std::size_t corners = mesh.vertices.size() - 3 * mesh.triangles.size();
            if (corners != 3) throw Error("{}:{}: a facet needs three vertices, not {}", name, line_number, corners);
            close_triangle(mesh);
        }
        if (!keyword.empty()) is_closed = keyword == "endsolid" || keyword == "end";
    }
    if (!is_closed) throw Error("{}: is truncated: it does not end with 'endsolid'", name);
    return mesh;
}

}  // namespace

TriangleMesh parse_stl(std::string bytes, std::string_view name) {
    // Some binary files begin with "solid" too, but their triangle count holds a zero byte.
    const std::string start = lower_case(std::string_view(bytes).substr(0, stl_header_bytes));
    const bool is_text =
        start.substr(0, 16).find("solid") != std::string::npos && start.find('\0') == std::string::npos;
    return is_text ? parse_text(decode_text(std::move(bytes), name), name) : parse_binary(bytes, name);
}

}  // namespace mote
