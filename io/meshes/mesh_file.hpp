#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "core/geometry/mesh/triangle_mesh.hpp"

namespace mote {

/// Reads OBJ, PLY, STL or Houdini's geometry, by extension, or all that a scene file first shows. Throws an Error that
/// names the file, the line and the cause.
TriangleMesh read_mesh_unchecked(const std::filesystem::path& path);
/// Like `read_mesh_unchecked`, but also throws if no triangle has an area.
TriangleMesh read_mesh(const std::filesystem::path& path);

/// In these parsers, `name` is the file's name in error messages.
TriangleMesh parse_obj(std::string bytes, std::string_view name);
TriangleMesh parse_ply_mesh(std::string bytes, std::string_view name);
TriangleMesh parse_stl(std::string bytes, std::string_view name);
TriangleMesh parse_houdini_mesh(std::string bytes, std::string_view name);
/// Returns the external files that a glTF file names and that are read with it.
std::vector<std::filesystem::path> files_of_gltf(const std::filesystem::path& path);

/// An OBJ's vertex colours and normals, which only a comparison of files needs.
struct ObjShading {
    struct Corner {
        std::uint32_t vertex;
        std::optional<Vec3> normal;
    };

    std::vector<std::optional<Vec3>> colors;  ///< One entry for each vertex.
    std::vector<Corner> corners;              ///< The corners of the faces, before triangulation.
};

TriangleMesh parse_shaded_obj(std::string bytes, std::string_view name, ObjShading& shading);

/// Returns the points of an OBJ's one line, in order: that of its `l` statements, or else its vertices if it has no
/// faces. A loop ends with its first point.
std::vector<Vec3> parse_obj_polyline(std::string bytes, std::string_view name);

/// Takes three coordinates from a line of a text format.
Vec3 take_vertex(std::string_view& line, std::string_view name, std::size_t line_number);

}  // namespace mote
