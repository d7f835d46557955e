#pragma once

#include <array>

#include "core/geometry/ray.hpp"
#include "core/image.hpp"
#include "core/params/varying.hpp"

namespace mote {

/// A pinhole at one moment. Camera space has x right, y up and z forward; pixel coordinates run
/// from the picture's top left corner.
struct View {
    Vec3 position, right, up, forward;
    double focal;  ///< In pixels.
    int width, height;

    /// Camera space with x and y in pixels at unit depth, y down: divide by z and add the centre.
    Vec3 project(const Vec3& point) const {
        const Vec3 offset = point - position;
        return {focal * dot(offset, right), -focal * dot(offset, up), dot(offset, forward)};
    }
    Ray ray_through(double x, double y) const {
        return {position, normalized(forward * focal + right * (x - 0.5 * width) - up * (y - 0.5 * height))};
    }

    Image::Matrix world_to_camera() const;
    Image::Matrix world_to_ndc() const;
};

/// Points nearer to the lens than this, in metres, are not drawn.
inline constexpr double near_distance = 1e-3;

struct Camera {
    Animated<Vec3> position;
    Animated<Vec3> look_at;
    Animated<Direction> up = Direction{{0, 1, 0}};
    std::array<int, 2> resolution{1920, 1080};
    Animated<double> focal_length = 50.0;
    Animated<double> sensor_width = 36.0;
    Animated<double> shutter = 0.5;

    void declare(Fields& fields);
    bool moves() const {
        return position.varies() || look_at.varies() || up.varies() || focal_length.varies() || sensor_width.varies();
    }
    /// Throws Error if the camera has come to rest on the point that it looks at.
    View view_at(double time) const;
};

/// The camera over one frame's shutter, whose times are seconds from the frame's own.
class Exposure {
public:
    Exposure(const Camera& camera, double frame_time, const FrameRate& fps)
        : camera_(camera),
          time_(frame_time),
          half_shutter_(camera.shutter.at(frame_time) / fps.per_second() / 2),
          frame_duration_(1 / fps.per_second()),
          centre_(camera.view_at(frame_time)) {}

    double frame_time() const { return time_; }
    double half_shutter() const { return half_shutter_; }
    double frame_duration() const { return frame_duration_; }
    bool camera_moves() const { return half_shutter_ > 0 && camera_.moves(); }
    const View& centre() const { return centre_; }
    View view_at(double time) const { return camera_moves() ? camera_.view_at(time_ + time) : centre_; }

private:
    const Camera& camera_;
    double time_;
    double half_shutter_;
    double frame_duration_;
    View centre_;
};

}  // namespace mote
