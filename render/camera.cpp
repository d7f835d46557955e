#include "render/camera.hpp"

#include <Eigen/Core>

#include "core/error.hpp"
#include "core/geometry/transform.hpp"
#include "core/math/quaternion.hpp"

namespace mote {
namespace {

Eigen::Matrix4d camera_matrix(const CameraView& view) {
    Eigen::Matrix4d matrix = Eigen::Matrix4d::Identity();
    int row = 0;
    for (const Vec3& axis : {view.right, view.up, view.forward})
        matrix.row(row++) << axis.x, axis.y, axis.z, -dot(axis, view.position);
    return matrix;
}

/// Eigen stores by column, so its storage order is that of the same matrix written by row for row vectors.
Image::Matrix to_image_matrix(const Eigen::Matrix4d& matrix) {
    Image::Matrix values{};
    Eigen::Map<Eigen::Matrix4f>(values.data()) = matrix.cast<float>();
    return values;
}

Quaternion quaternion_of(const Vec3& degrees, RotationOrder order) {
    Quaternion rotation;
    for (const char letter : Codec<RotationOrder>::show(order)) {
        const portable::SinCos half = portable::sin_cos_degrees(degrees[letter - 'x'] / 2);
        Quaternion turn{{}, half.cos};
        turn.vector[letter - 'x'] = half.sin;
        rotation = turn * rotation;
    }
    return rotation;
}

/// Interpolates orientations, not Euler angles: many sets of angles give one orientation, and exporters jump between
/// them.
Quaternion rotation_at(std::span<const CameraTrack::Rotation> keys, RotationOrder order, double time) {
    const auto later = std::ranges::upper_bound(keys, time, {}, &CameraTrack::Rotation::time);
    if (later == keys.begin() || later == keys.end())
        return quaternion_of((later == keys.end() ? keys.back() : keys.front()).degrees, order);
    const CameraTrack::Rotation& earlier = *std::prev(later);
    return slerp(quaternion_of(earlier.degrees, order), quaternion_of(later->degrees, order),
                 (time - earlier.time) / (later->time - earlier.time));
}

}  // namespace

Image::Matrix CameraView::world_to_camera() const { return to_image_matrix(camera_matrix(*this)); }

Image::Matrix CameraView::world_to_ndc() const {
    Eigen::Matrix4d projection;
    projection.row(0) << focal_pixels / width, 0, 0.5 + shift_x / width, 0;
    projection.row(1) << 0, -focal_pixels / height, 0.5 + shift_y / height, 0;
    projection.row(2) << 0, 0, 1, -near_clip;
    projection.row(3) << 0, 0, 1, 0;
    return to_image_matrix(projection * camera_matrix(*this));
}

void Camera::declare(Fields& fields) {
    fields.add("position", position, units::metres, any_number, "Where the lens is.");
    fields.add("look_at", look_at, units::metres, any_number, "The point in the middle of the picture.");
    fields.add("up", up, "Points to the top of the picture. For a camera that looks along it, −Z does.");
    fields.add("resolution", resolution, units::pixels, {.low = 1, .high = 16384}, "Width and height.");
    fields.add("focal_length", focal_length, units::millimetres, positive,
               "With `sensor_width`, sets the field of view.");
    fields.add("sensor_width", sensor_width, units::millimetres, positive, "Spans the picture's width.");
    fields.add("sensor_height", sensor_height, units::millimetres, positive,
               "The height that a track's field of view spans. By default, that of the picture. Blender's is 24.");
    fields.add("shutter", shutter, units::frames, {.low = 0, .high = 100},
               "How long the shutter is open, centred on the frame; 0 for no motion blur.");
    fields.add("f_stop", f_stop, units::none, {.low = 0.01},
               "The aperture's diameter is `focal_length` / this. By default, a pinhole.");
    fields.add("focus_distance", focus_distance, units::metres, {.low = near_clip},
               "The depth that is sharp; by default the distance to `look_at`, or that which a `file` gives.");
    fields.add(
        "file", file,
        "A `.chan` track, or an Alembic, USD or glTF file, instead of `position`, `up` and aiming by `look_at`.");
    choice.declare(fields);
    fields.add("rotation_order", rotation_order,
               "Of the track's angles, about fixed axes, first to last. Nuke's is `zxy`.");
    fields.rule([this](const Fields::ParsedMap& parsed) {
        if (focus_distance && !f_stop) parsed.fail("focus_distance", "does nothing without an 'f_stop'");
        if (parsed.has("file")) return check_track_settings(parsed);
        for (const char* key : {"rotation_order", "sensor_height", "object", "time_offset"}) {
            if (parsed.has(key)) parsed.fail(key, "only applies to a 'file'");
        }
        if (!parsed.has("position")) parsed.fail("needs 'position', or a 'file'");
        if (position.at(0) == look_at.at(0))
            parsed.fail("position", "is the same point as 'look_at', so the camera faces no way");
    });
    fields.on_load([this](const Fields::LoadContext& loading) {
        if (loading.has("file")) loading.assets->is_scene_file(file) ? load_file_camera(loading) : load_track(loading);
    });
}

void Camera::check_track_settings(const Fields::ParsedMap& parsed) const {
    for (const char* key : {"position", "up"}) {
        if (parsed.has(key)) parsed.fail(key, "cannot be combined with 'file'; remove it, with 'null' under 'extends'");
    }
    if (parsed.has("look_at") && (!f_stop || focus_distance))
        parsed.fail("look_at", "does not aim a camera from a 'file'; it can only set the focus");
}

void Camera::load_file_camera(const Fields::LoadContext& loading) {
    for (const char* key : {"focal_length", "sensor_width", "sensor_height", "rotation_order"}) {
        if (loading.has(key))
            loading.fail(key, "cannot be combined with a camera from Alembic, USD or glTF, which has its own");
    }
    loading.open("file", [&] { file_camera = loading.assets->file_camera(file, choice); });
    has_file_focus_ = !focus_distance && !loading.has("look_at");
    if (f_stop && has_file_focus_ && file_camera && !(file_camera->at(0).lens.focus_distance > 0))
        loading.fail("f_stop", "needs a 'focus_distance' or a 'look_at', since the file's camera has no focus");
}

CameraView Camera::file_view(const FileCamera::State& state) const {
    const auto& [pose, lens] = state;
    const double pixels_per_mm =
        lens.sensor_width > 0 ? resolution[0] / lens.sensor_width : resolution[1] / lens.sensor_height;
    CameraView view{pose.position, pose.x_axis,  pose.y_axis, -pose.z_axis, lens.focal_length * pixels_per_mm,
                    resolution[0], resolution[1]};
    view.shift_x = -lens.offset_x * resolution[0];
    view.shift_y = lens.offset_y * resolution[0];
    return view;
}

void Camera::load_track(const Fields::LoadContext& loading) {
    for (const char* key : {"object", "time_offset"}) {
        if (loading.has(key)) loading.fail(key, "only applies to Alembic, USD and glTF");
    }
    loading.open("file", [&] { track = loading.assets->camera_track(file); });
    if (track && track->vertical_fov && loading.has("focal_length"))
        loading.fail("focal_length", "cannot be combined with a track that has a field of view");
    if (track && !track->vertical_fov && sensor_height)
        loading.fail("sensor_height", "only applies to a track that has a field of view");
}

CameraView Camera::look_at_view(double time) const {
    const Vec3 lens = position.at(time);
    Vec3 forward = normalized(look_at.at(time) - lens);
    // A camera that flies through its target keeps, at that instant, the direction that it had just before.
    if (forward == Vec3{}) forward = normalized(look_at.at(time - 1e-4) - position.at(time - 1e-4));
    if (forward == Vec3{}) throw Error("the camera's 'position' and 'look_at' are the same point at {:g} s", time);
    Vec3 right{};
    for (const Vec3& top : {up.at(time).unit, Vec3{0, 0, -1}, Vec3{0, 1, 0}}) {
        if (length(right) < 1e-9) right = cross(forward, top);
    }
    right = normalized(right);
    return {lens, right, cross(right, forward), forward, 0, resolution[0], resolution[1]};
}

CameraView Camera::track_view(const CameraTrack& path, double time) const {
    const Quaternion rotation = rotation_at(path.rotations, rotation_order, time);
    CameraView view{path.position.at(time),
                    rotation.rotate({1, 0, 0}),
                    rotation.rotate(unit_y),
                    rotation.rotate({0, 0, -1}),
                    0,
                    resolution[0],
                    resolution[1]};
    if (path.vertical_fov) {
        const auto [sin, cos] = portable::sin_cos_degrees(path.vertical_fov->at(time) / 2);
        const double spanned_pixels =
            sensor_height ? sensor_height->at(time) / sensor_width.at(time) * resolution[0] : resolution[1];
        view.focal_pixels = spanned_pixels / 2 * cos / sin;
    }
    return view;
}

CameraView Camera::view_at(double time) const {
    const std::optional<FileCamera::State> state = file_camera ? std::optional(file_camera->at(time)) : std::nullopt;
    CameraView view = state ? file_view(*state) : (track ? track_view(*track, time) : look_at_view(time));
    const double pixels_per_mm =
        state ? view.focal_pixels / state->lens.focal_length : resolution[0] / sensor_width.at(time);
    if (view.focal_pixels == 0) view.focal_pixels = focal_length.at(time) / sensor_width.at(time) * resolution[0];
    if (f_stop) {
        view.aperture = view.focal_pixels / pixels_per_mm / f_stop->at(time) / 2000;
        const double to_subject =
            state && has_file_focus_ ? state->lens.focus_distance : length(look_at.at(time) - view.position);
        view.focus_depth = focus_distance ? focus_distance->at(time) : max(to_subject, near_clip);
    }
    return view;
}

CameraShutter::CameraShutter(const Camera& camera, const Frame& frame, bool with_motion)
    : time_(frame.time),
      half_shutter_(camera.shutter.at(frame.shot_time) / frame.fps.per_second() / 2 * max(frame.speed, min_speed)),
      frame_duration_(1 / frame.fps.per_second()),
      speed_(max(frame.speed, min_speed)),
      centre_(camera.view_at(frame.shot_time)),
      next_(with_motion ? camera.view_at(frame.shot_time + frame_duration_) : centre_),
      views_(2, centre_) {
    if (half_shutter_ == 0 || !camera.moves()) return;
    const auto view_at = [&](double fraction) { return camera.view_at(frame.shot_time + time_at(fraction) / speed_); };
    // Two linear segments suffice for a slow, even move; a sharp turn or a long shutter takes more.
    const auto bend = [&](double middle) {
        const CameraView before = view_at(middle - 0.25);
        const CameraView here = view_at(middle);
        const CameraView after = view_at(middle + 0.25);
        return centre_.focal_pixels *
               (length(before.forward + after.forward - 2 * here.forward) + length(before.up + after.up - 2 * here.up) +
                length(before.position + after.position - 2 * here.position));
    };
    const int parts = 2 * (1 + static_cast<int>(min(15.0, 2 * std::sqrt(max(bend(0.25), bend(0.75))))));
    views_.clear();
    for (int i = 0; i <= parts; ++i) views_.push_back(view_at(static_cast<double>(i) / parts));
}

Ray CameraShutter::generate_ray(double x, double y, const LensSample& lens, double fraction) const {
    if (!camera_moves()) return centre_.generate_ray(x, y, lens);
    const double place = fraction * static_cast<double>(views_.size() - 1);
    const std::size_t part = min(static_cast<std::size_t>(place), views_.size() - 2);
    const Ray first = views_[part].generate_ray(x, y, lens);
    const Ray last = views_[part + 1].generate_ray(x, y, lens);
    const double along = place - static_cast<double>(part);
    return {lerp(first.origin, last.origin, along), normalized(lerp(first.direction, last.direction, along))};
}

Image::MotionVector CameraShutter::motion_vector(const Vec3& point, const Vec3& velocity) const {
    const Vec3 now = centre_.project(point);
    const Vec3 next = next_.project(point + velocity * (frame_duration_ * speed_));
    if (min(now.z, next.z) < near_clip) return {};
    return {static_cast<float>(next.x / next.z - now.x / now.z), static_cast<float>(now.y / now.z - next.y / next.z)};
}

}  // namespace mote
