#pragma once

#include <memory>

#include "core/geometry/mesh/triangle_mesh.hpp"
#include "core/grids/image.hpp"
#include "render/surfaces/render_shape.hpp"

namespace mote {

/// Triangles, at least one, whose corners move in straight lines through the shutter. They are
/// tinted by their colours and by any `texture`, which outlives the result.
std::shared_ptr<const RenderShape> make_deforming_mesh(ShadedMesh mesh, double half_shutter,
                                                       const Bitmap* texture = nullptr);

}  // namespace mote
