#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "core/geometry/mesh/triangle_mesh.hpp"

namespace mote {

/// Reads OBJ, PLY, STL or glTF, by extension. Throws an Error that names the file, the line and the cause.
TriangleMesh read_mesh_unchecked(const std::filesystem::path& path);
/// Also throws if there is no triangle with an area.
TriangleMesh read_mesh(const std::filesystem::path& path);

/// `name` is for errors.
TriangleMesh parse_obj(std::string bytes, std::string_view name);
TriangleMesh parse_ply_mesh(std::string bytes, std::string_view name);
TriangleMesh parse_stl(std::string bytes, std::string_view name);
/// Buffers in other files are found beside `name`.
TriangleMesh parse_gltf(std::string bytes, std::string_view name);
/// Those that it names, and that are read with it.
std::vector<std::filesystem::path> files_of_gltf(const std::filesystem::path& path);

/// What an OBJ holds that only a comparison needs.
struct ObjShading {
    struct Corner {
        std::uint32_t vertex;
        std::optional<Vec3> normal;
    };

    std::vector<std::optional<Vec3>> colors;  ///< For each vertex.
    std::vector<Corner> corners;              ///< Of the faces, before they are split.
};

TriangleMesh parse_shaded_obj(std::string bytes, std::string_view name, ObjShading& shading);

/// Takes three coordinates from a line of a text format.
Vec3 take_vertex(std::string_view& line, std::string_view name, std::size_t line_number);

}  // namespace mote
