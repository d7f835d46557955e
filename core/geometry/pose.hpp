#pragma once

#include "core/geometry/bounds.hpp"

namespace mote {

/// A transform at one moment: scale, then rotate, then translate.
struct Pose {
    Vec3 position{0, 0, 0};
    Vec3 x_axis{1, 0, 0};
    Vec3 y_axis{0, 1, 0};
    Vec3 z_axis{0, 0, 1};
    Vec3 scale{1, 1, 1};

    Vec3 rotate(const Vec3& v) const { return x_axis * v.x + y_axis * v.y + z_axis * v.z; }
    Vec3 inverse_rotate(const Vec3& v) const { return {dot(x_axis, v), dot(y_axis, v), dot(z_axis, v)}; }

    /// Returns the half size, along the pose's axes, that encloses a box along the world's.
    Vec3 inverse_rotate_half_size(const Vec3& half) const {
        return {dot(abs(x_axis), half), dot(abs(y_axis), half), dot(abs(z_axis), half)};
    }

    Vec3 to_world(const Vec3& point) const { return position + rotate(point * scale); }
    Bounds to_world(const Bounds& box) const {
        const Vec3 half = box.size() * scale / 2;
        return Bounds::around(to_world(box.centre()),
                              abs(x_axis) * half.x + abs(y_axis) * half.y + abs(z_axis) * half.z);
    }
    /// Composes two poses. This one's scale must be the same on all axes.
    Pose to_world(const Pose& inner) const {
        return {to_world(inner.position), rotate(inner.x_axis), rotate(inner.y_axis), rotate(inner.z_axis),
                inner.scale * scale};
    }
    Vec3 to_local(const Vec3& point) const { return inverse_rotate(point - position) / scale; }
    Vec3 normal_to_world(const Vec3& normal) const { return normalized(rotate(normal / scale)); }

    Pose scaled(const Vec3& factor) const { return {position, x_axis, y_axis, z_axis, scale * factor}; }
};

/// Returns the pose that turns by these angles about fixed X, then Y, then Z.
Pose rotation_by(const Vec3& degrees);

}  // namespace mote
