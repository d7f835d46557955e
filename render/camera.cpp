#include "render/camera.hpp"

#include <Eigen/Core>

#include "core/error.hpp"

namespace mote {
namespace {

Eigen::Matrix4d camera_matrix(const View& view) {
    Eigen::Matrix4d matrix = Eigen::Matrix4d::Identity();
    int row = 0;
    for (const Vec3& axis : {view.right, view.up, view.forward})
        matrix.row(row++) << axis.x, axis.y, axis.z, -dot(axis, view.position);
    return matrix;
}

/// Eigen's columns are the rows of the same matrix written for row vectors.
Image::Matrix stored(const Eigen::Matrix4d& matrix) {
    Image::Matrix values{};
    Eigen::Map<Eigen::Matrix4f>(values.data()) = matrix.cast<float>();
    return values;
}

}  // namespace

Image::Matrix View::world_to_camera() const { return stored(camera_matrix(*this)); }

Image::Matrix View::world_to_ndc() const {
    Eigen::Matrix4d projection;
    projection.row(0) << focal / width, 0, 0.5, 0;
    projection.row(1) << 0, -focal / height, 0.5, 0;
    projection.row(2) << 0, 0, 1, -near_distance;
    projection.row(3) << 0, 0, 1, 0;
    return stored(projection * camera_matrix(*this));
}

void Camera::declare(Fields& fields) {
    fields.add("position", position, "m", any_number, "Where the lens is.").required();
    fields.add("look_at", look_at, "m", any_number, "The point in the middle of the picture.");
    fields.add("up", up, "Points to the top of the picture. For a camera that looks along it, −Z does.");
    fields.add("resolution", resolution, "pixels", {.low = 1, .high = 16384}, "Width and height.");
    fields.add("focal_length", focal_length, "mm", positive, "With `sensor_width`, sets the field of view.");
    fields.add("sensor_width", sensor_width, "mm", positive, "Spans the picture's width.");
    fields.add("shutter", shutter, "frames", {.low = 0, .high = 100},
               "How long the shutter is open, centred on the frame; 0 for no motion blur.");
    fields.rule([this](const Fields::Given& given) {
        if (position.at(0) == look_at.at(0))
            given.fail("position", "is the same point as 'look_at', so the camera faces no way");
    });
}

View Camera::view_at(double time) const {
    const Vec3 lens = position.at(time);
    Vec3 forward = normalized(look_at.at(time) - lens);
    // A camera that flies through its target faces, at that instant, the way that it came.
    if (forward == Vec3{}) forward = normalized(look_at.at(time - 1e-4) - position.at(time - 1e-4));
    if (forward == Vec3{}) throw Error("the camera's 'position' and 'look_at' are the same point at {:g} s", time);
    Vec3 right{};
    for (const Vec3& top : {up.at(time).unit, Vec3{0, 0, -1}, Vec3{0, 1, 0}}) {
        if (length(right) < 1e-9) right = cross(forward, top);
    }
    right = normalized(right);
    return {lens,
            right,
            cross(right, forward),
            forward,
            focal_length.at(time) / sensor_width.at(time) * resolution[0],
            resolution[0],
            resolution[1]};
}

}  // namespace mote
