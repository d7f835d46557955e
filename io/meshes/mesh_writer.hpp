#pragma once

#include "core/geometry/mesh/triangle_mesh.hpp"
#include "io/files/staged_file.hpp"

namespace mote {

/// Binary, with normals, velocities and colours.
void write_ply(const ShadedMesh& mesh, StagedFile& file);
/// With normals.
void write_obj(const ShadedMesh& mesh, StagedFile& file);

}  // namespace mote
