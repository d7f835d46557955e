#pragma once

#include <functional>

#include "core/geometry/pose.hpp"

namespace mote {

/// A perspective camera's lens and film back.
struct Lens {
    double focal_length = 50;  ///< In millimetres, as are the sensor's sizes.
    /// The sensor spans the picture's width or, if that is 0, its height.
    double sensor_width = 36, sensor_height = 0;
    /// How far the picture's centre lies to the right of the lens's axis and above it, in widths of the picture.
    double offset_x = 0, offset_y = 0;
    double focus_distance = 0;  ///< 0 if the file gives none.
};

/// A camera in an Alembic, USD or glTF file. It looks along its −Z.
struct FileCamera {
    /// The camera at one moment.
    struct State {
        Pose pose;
        Lens lens;
    };

    std::function<State(double time)> at;
    bool moves = false;
};

}  // namespace mote
