#pragma once

#include <vector>

#include "core/geometry/mesh/triangle_bvh.hpp"

namespace mote {

/// The shading normals at a triangle's three corners.
using CornerNormals = std::array<Vec3f, 3>;

/// Returns shading normals for each of the BVH's triangles. Each corner's normal is the weighted mean of the faces that
/// meet there at an angle whose cosine is above `crease_cosine`.
std::vector<CornerNormals> smooth_normals(const TriangleBvh& tree, double fraction, double crease_cosine);

}  // namespace mote
