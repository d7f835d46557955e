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

/// One line of a guide's wireframe, in the world.
struct GuideLine {
    Vec3 from, to;
    Vec3f color;
};

/// Returns the wireframes at a time. The marks of points and cones have a fixed size in the view.
std::vector<GuideLine> guide_lines(std::span<const Guide> guides, const CameraView& view, double time);

/// Draws the guides over everything in the image, without motion blur or depth of field.
void draw_guides(std::span<const Guide> guides, const CameraShutter& shutter, Image& image);

}  // namespace mote
