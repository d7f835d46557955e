#pragma once

#include <optional>

#include "core/animation/animated.hpp"
#include "core/math/vec3.hpp"

namespace mote {

/// A camera's motion through a shot, as a tracker or a 3D package exports it. Unrotated, it looks along −Z.
struct CameraTrack {
    /// A keyframe of the camera's Euler angles.
    struct Rotation {
        double time;
        Vec3 degrees;
    };

    Animated<Vec3> position;
    std::vector<Rotation> rotations;               ///< In order of time; at least one.
    std::optional<Animated<double>> vertical_fov;  ///< In degrees.
};

}  // namespace mote
