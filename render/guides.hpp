#pragma once

#include <vector>

#include "core/geometry/transform.hpp"
#include "core/shapes/shape.hpp"
#include "render/camera.hpp"

namespace mote {

/// A scene object that is otherwise invisible, drawn as a wireframe overlay.
struct Guide {
    ShapePtr shape;  ///< The shape is null for a plane.
    Trajectory trajectory;
    Vec3f color;
};

/// Draws the guides over everything in the image, without motion blur or depth of field.
void draw_guides(std::span<const Guide> guides, const CameraShutter& shutter, Image& image);

}  // namespace mote
