#pragma once

#include "core/geometry/mesh/triangle_mesh.hpp"
#include "io/files/staged_file.hpp"

namespace mote {

/// Writes a binary PLY with normals, velocities and colours.
void write_ply(const ShadedMesh& mesh, StagedFile& file);
/// Writes an OBJ with normals, and with UVs if the mesh has them.
void write_obj(const ShadedMesh& mesh, StagedFile& file);

}  // namespace mote
