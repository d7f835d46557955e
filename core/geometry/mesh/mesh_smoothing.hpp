#pragma once

#include "core/geometry/mesh/triangle_mesh.hpp"

namespace mote {

/// Gives each vertex the mean normal of its triangles, weighted by their areas.
void compute_vertex_normals(ShadedMesh& mesh);

/// Irons the ripples out of a closed mesh while each piece of it keeps its volume, and finds its normals again.
void smooth_mesh(ShadedMesh& mesh, int passes);

}  // namespace mote
