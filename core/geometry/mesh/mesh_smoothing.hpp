#pragma once

#include "core/geometry/mesh/triangle_mesh.hpp"

namespace mote {

/// Gives each vertex the mean normal of its triangles, weighted by their areas.
void compute_vertex_normals(ShadedMesh& mesh);

/// Smooths a closed mesh by surface diffusion, keeping each component's volume, and recomputes its normals.
void smooth_mesh(ShadedMesh& mesh, int passes);

}  // namespace mote
