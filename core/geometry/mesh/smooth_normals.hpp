#pragma once

#include <span>

#include "core/geometry/mesh/triangle_mesh.hpp"
#include "core/runtime/buffer.hpp"

namespace mote {

/// The shading normals at a triangle's three corners.
using CornerNormals = std::array<Vec3f, 3>;

/// A file's mesh has a crease where its faces meet at more than 40°.
inline constexpr double mesh_crease_cosine = 0.766;

/// Returns shading normals for each triangle. Each corner's normal is the weighted mean of the faces that meet at its
/// position, at an angle whose cosine is above `crease_cosine`.
Buffer<CornerNormals> smooth_normals(std::span<const Vec3> vertices,
                                     std::span<const std::array<std::uint32_t, 3>> triangles, double crease_cosine);

}  // namespace mote
