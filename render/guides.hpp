#pragma once

#include <vector>

#include "core/geometry/transform.hpp"
#include "core/shapes/shape.hpp"
#include "render/camera.hpp"

namespace mote {

/// Something in a scene that pictures do not show, drawn as a wire frame.
struct Guide {
    ShapePtr shape;  ///< Null for a plane.
    Trajectory trajectory;
    Vec3f color;
};

/// Over everything, and sharp.
void draw_guides(std::span<const Guide> guides, const CameraShutter& shutter, Image& image);

}  // namespace mote
