#pragma once

#include "core/error.hpp"
#include "core/geometry/mesh/triangle_mesh.hpp"
#include "io/files/staged_file.hpp"
#include "io/points/point_table.hpp"

namespace mote {

/// Writes a binary PLY with normals, velocities, colours and attributes. `warn` is told of any that is renamed.
void write_ply(const ShadedMesh& mesh, StagedFile& file, const WarningHandler& warn);
/// Writes an OBJ with normals, and with UVs if the mesh has them.
void write_obj(const ShadedMesh& mesh, StagedFile& file);

/// Returns a table that views the mesh's vertices.
PointTable vertex_table(const ShadedMesh& mesh);

/// A mesh's triangles as formats of polygons list them. Each table has one column.
struct FaceTables {
    FaceTables(const ShadedMesh& mesh, bool is_clockwise);

    AttributeTable counts;
    AttributeTable indices, uvs;  ///< These have a row for each corner.
};

/// Returns the extensions that `write_mesh` supports, with their dots.
std::vector<std::string_view> mesh_extensions();
/// Writes one frame of a mesh in the format of `extension`.
void write_mesh(const ShadedMesh& mesh, int frame, const FrameRate& fps, std::string_view extension, StagedFile& file,
                const WarningHandler& warn);

/// Gives a mesh the normals, velocities, colours and other attributes of its vertices, as far as the table has them.
ShadedMesh shaded_mesh_of(TriangleMesh faces, const PointTable& table);

}  // namespace mote
