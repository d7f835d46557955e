#pragma once

#include <filesystem>
#include <variant>

#include "core/geometry/mesh/triangle_mesh.hpp"
#include "io/files/file_format.hpp"
#include "io/images/image_file.hpp"
#include "io/scenes/object_selection.hpp"
#include "io/vdb/vdb_contents.hpp"

namespace mote {

/// A mesh read from a file, with the attributes of its vertices and face corners.
struct MeshFile {
    std::string format;
    TriangleMesh mesh;
    /// Holds the positions, an OBJ's colours and smooth normals, and every other vertex property of a PLY.
    PointTable vertices;
    /// The normals of an OBJ that has creases, for each corner of its faces.
    PointTable corners;
};

/// Classifies a file by its first bytes or, for meshes and files too damaged to tell, by its extension. Every VDB file
/// counts as a volume, even one of points.
FileKind kind_of(const std::filesystem::path& path);

/// Whether the file is a point cache and nothing more. One that cannot be read is not.
bool is_point_cache(const std::filesystem::path& path);

/// What any readable file holds. A VDB file with nothing but one grid of points is a PointTable.
using FileContents = std::variant<PointTable, MeshFile, VdbContents, ImageFile>;

/// Returns "points", "mesh", "volume" or "image".
std::string_view kind_name(const FileContents& contents);

/// Throws an Error that names the file, and for an unknown format lists the known ones. A scene file is read at its
/// first moment.
FileContents read_contents(const std::filesystem::path& path);

/// Returns what a file's contents are, for describing and comparing it: its meshes, or else its points. It is nothing
/// if the file shows neither.
std::optional<ObjectSelection> main_content_of(const SceneFilePtr& file);
FileContents contents_at(const ObjectSelection& selection, double seconds);

}  // namespace mote
