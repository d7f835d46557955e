#pragma once

#include <filesystem>
#include <variant>

#include "core/geometry/mesh/triangle_mesh.hpp"
#include "io/images/image_file.hpp"
#include "io/vdb/vdb_contents.hpp"

namespace mote {

struct MeshFile {
    std::string format;
    TriangleMesh mesh;
    /// The positions, and in a PLY all else that the vertices have.
    PointTable vertices;
    /// The normals of an OBJ that has creases, for each corner of its faces.
    PointTable corners;
};

enum class FileKind { points, mesh, volume, image, movie, other };

/// By a file's start or, for meshes and for files too damaged to tell, its extension. A VDB of
/// points is called a volume until it is read.
FileKind kind_of(const std::filesystem::path& path);

/// Whether the file is a point cache and nothing more. One that cannot be read is not.
bool is_point_cache(const std::filesystem::path& path);

/// A VDB file with nothing but one grid of points is a PointTable.
using FileContents = std::variant<PointTable, MeshFile, VdbContents, ImageFile>;

/// "points", "mesh", "volume" or "image".
std::string_view kind_name(const FileContents& contents);

/// Throws an Error that names the file, and for an unknown format lists the known ones.
FileContents read_contents(const std::filesystem::path& path);

}  // namespace mote
