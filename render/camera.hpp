#pragma once

#include <array>
#include <optional>

#include "core/animation/camera_track.hpp"
#include "core/animation/file_camera.hpp"
#include "core/geometry/ray.hpp"
#include "core/grids/image.hpp"
#include "core/params/object_choice.hpp"
#include "core/params/varying_codecs.hpp"
#include "core/particles/frame.hpp"

namespace mote {

/// A point on the aperture, within the unit disc; x points right and y up.
struct LensSample {
    double x = 0;
    double y = 0;

    /// Maps two uniform numbers evenly onto the disc.
    static LensSample at(double u, double v) {
        const portable::SinCos turn = portable::sin_cos_turns(v);
        return {std::sqrt(u) * turn.cos, std::sqrt(u) * turn.sin};
    }
    /// Returns one of `count` points of a Fibonacci spiral, which fills the disc evenly.
    static LensSample fibonacci(int index, int count) {
        return at((index + 0.5) / count, index * (std::numbers::phi - 1));
    }
};

/// A thin-lens camera at one instant. Camera space has x right, y up and z forward; pixel coordinates run from the
/// image's top left corner.
struct CameraView {
    Vec3 position, right, up, forward;
    double focal_pixels;  ///< The focal length, in pixels.
    int width, height;
    double aperture = 0;     ///< The lens radius, in metres.
    double focus_depth = 1;  ///< The depth of the plane of focus, in metres.
    /// Where the lens's axis meets the picture, in pixels from its centre.
    double shift_x = 0, shift_y = 0;

    /// Returns homogeneous pixel coordinates, with y down and z the depth: divide by z and add the image's centre.
    Vec3 project(const Vec3& point) const {
        const Vec3 offset = point - position;
        const double depth = dot(offset, forward);
        return {focal_pixels * dot(offset, right) + shift_x * depth, shift_y * depth - focal_pixels * dot(offset, up),
                depth};
    }
    /// Inverts `project`.
    Vec3 unproject(const Vec3& projected) const {
        return position +
               (right * (projected.x - shift_x * projected.z) - up * (projected.y - shift_y * projected.z)) /
                   focal_pixels +
               forward * projected.z;
    }

    /// The radius of the circle of confusion, in pixels × depth as in `project`; negative in front of the focus.
    double coc_radius(double depth) const { return aperture * focal_pixels * (depth / focus_depth - 1); }

    Ray generate_ray(double x, double y, const LensSample& lens = {}) const {
        const Vec3 through_centre =
            forward * focal_pixels + right * (x - 0.5 * width - shift_x) - up * (y - 0.5 * height - shift_y);
        const Vec3 shift = (right * lens.x + up * lens.y) * aperture;
        return {position + shift, normalized(through_centre - shift * (focal_pixels / focus_depth))};
    }

    Image::Matrix world_to_camera() const;
    Image::Matrix world_to_ndc() const;
};

/// Points nearer to the lens than this, in metres, are not drawn.
inline constexpr double near_clip = 1e-3;

/// The order in which a camera track's Euler angles apply, about fixed axes.
enum class RotationOrder { zxy, xyz, xzy, yxz, yzx, zyx };

constexpr auto choice_names(RotationOrder /*tag*/) {
    return std::to_array<std::string_view>({"zxy", "xyz", "xzy", "yxz", "yzx", "zyx"});
}

/// The scene's animated camera settings, which give a CameraView at any time.
struct Camera {
    Animated<Vec3> position;
    Animated<Vec3> look_at;
    Animated<Direction> up = Direction{{0, 1, 0}};
    std::array<int, 2> resolution{1920, 1080};
    Animated<double> focal_length = 50.0;
    Animated<double> sensor_width = 36.0;
    Animated<double> shutter = 0.5;
    std::optional<Animated<double>> sensor_height, f_stop, focus_distance;
    InputFile file;
    ObjectChoice choice;
    RotationOrder rotation_order = RotationOrder::zxy;
    std::optional<CameraTrack> track;
    std::optional<FileCamera> file_camera;

    void declare(Fields& fields);
    bool moves() const {
        if (file_camera) return file_camera->moves;
        return track || position.varies() || look_at.varies() || up.varies() || focal_length.varies() ||
               sensor_width.varies();
    }
    /// Throws Error if the camera has come to rest on the point that it looks at.
    CameraView view_at(double time) const;

private:
    void check_track_settings(const Fields::ParsedMap& parsed) const;
    void load_track(const Fields::LoadContext& loading);
    void load_file_camera(const Fields::LoadContext& loading);
    CameraView file_view(const FileCamera::State& state) const;
    CameraView look_at_view(double time) const;
    CameraView track_view(const CameraTrack& path, double time) const;

    bool has_file_focus_ = false;
};

/// The camera over one frame's shutter interval. Shutter times are in the simulation's seconds, from the frame's time.
/// So slow motion shortens the interval, while the camera still moves as far in it.
class CameraShutter {
public:
    /// The camera is evaluated at the next frame, for `motion_vector`, only if `with_motion` is set.
    CameraShutter(const Camera& camera, const Frame& frame, bool with_motion);

    double frame_time() const { return time_; }
    double half_shutter() const { return half_shutter_; }
    /// Returns the time from one unretimed frame to the next.
    double frame_duration() const { return frame_duration_; }
    bool camera_moves() const { return views_.size() > 2; }
    bool has_aperture() const { return centre_.aperture > 0; }
    bool blurs_still_things() const { return has_aperture() || camera_moves(); }
    const CameraView& centre() const { return centre_; }
    /// The views at the ends of the equal linear segments into which the shutter interval is cut.
    std::span<const CameraView> views() const { return views_; }

    /// Converts a fraction of the shutter interval, from 0 to 1, to a shutter time.
    double time_at(double fraction) const { return half_shutter_ * (2 * fraction - 1); }
    Ray generate_ray(double x, double y, const LensSample& lens, double fraction) const;
    /// Returns the velocity at which a point would keep its place in the image.
    Vec3 tracking_velocity(const Vec3& point) const {
        const Vec3 projected = centre_.project(point);
        return (views_.back().unproject(projected) - views_.front().unproject(projected)) / (2 * half_shutter_);
    }
    /// Returns how many pixels a point moves in the image by the next frame.
    Image::MotionVector motion_vector(const Vec3& point, const Vec3& velocity) const;

private:
    double time_;
    double half_shutter_;
    double frame_duration_;
    double speed_;
    CameraView centre_, next_;
    std::vector<CameraView> views_;
};

}  // namespace mote
