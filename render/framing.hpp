#pragma once

#include "core/geometry/bounds.hpp"
#include "render/camera.hpp"

namespace mote {

/// Returns the bounds of a frame's particles, with their radii, and of its gases.
Bounds bounds_of(const Frame& frame);

/// Returns the radius of the ball round the bounds, or 1 if they are empty.
double framing_radius(const Bounds& bounds);

/// Returns a camera for what has none. It shows all of the bounds sharply, from the front and a little above.
Camera framing_camera(const Bounds& bounds, const std::array<int, 2>& resolution);

}  // namespace mote
