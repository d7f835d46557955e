#pragma once

#include <optional>

#include "core/animated.hpp"
#include "core/vec3.hpp"

namespace mote {

/// A camera's way through a shot, as a tracker or a 3D package exports it. Unturned, it looks along −Z.
struct CameraTrack {
    Animated<Vec3> position;
    Animated<Vec3> rotation;                       ///< In degrees.
    std::optional<Animated<double>> vertical_fov;  ///< In degrees.
};

}  // namespace mote
