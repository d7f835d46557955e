#pragma once

#include "core/geometry/mesh/triangle_bvh.hpp"
#include "core/geometry/trajectory.hpp"
#include "core/math/hermite.hpp"

namespace mote {

/// A map from a mesh's own coordinates to the world's, or such a map's rate of change.
struct AffineMap {
    Vec3 origin, x, y, z;

    static AffineMap of_pose(const Pose& pose) {
        return {pose.position, pose.x_axis * pose.scale.x, pose.y_axis * pose.scale.y, pose.z_axis * pose.scale.z};
    }
    static AffineMap of_velocity(const KinematicState& body) {
        const AffineMap own = of_pose(body.pose);
        const auto rate = [&](const Vec3& axis, double stretch) { return cross(body.spin, axis) + axis * stretch; };
        return {body.velocity, rate(own.x, body.stretch.x), rate(own.y, body.stretch.y), rate(own.z, body.stretch.z)};
    }

    Vec3 of_vector(const Vec3& v) const { return x * v.x + y * v.y + z * v.z; }
    Vec3 of_point(const Vec3& point) const { return origin + of_vector(point); }
    /// Returns the rows of the inverse matrix.
    Corners inverse() const {
        const double factor = 1 / dot(x, cross(y, z));
        return {cross(y, z) * factor, cross(z, x) * factor, cross(x, y) * factor};
    }
};

/// How a mesh moves over a step in which nothing changes abruptly. The step's ends are exact. Between them the pose is
/// a cubic, which a vector of particles can evaluate each at a time of its own. Times count from the step's start.
struct MeshMotion {
    const TriangleBvh* tree;
    double seconds;
    double first_fraction, fraction_rate;  ///< The deformation at the start, and its change in a second.
    AffineMap first, first_rate, last, last_rate;
    bool is_rigid;  ///< True if the mesh keeps its shape and its size.

    double fraction_at(double time) const { return first_fraction + fraction_rate * time; }
    AffineMap map_at(double time) const {
        return by_columns([curve = Hermite{time / seconds, seconds}](auto... ends) { return curve.value(ends...); });
    }
    AffineMap rate_at(double time) const {
        return by_columns([curve = Hermite{time / seconds, seconds}](auto... ends) { return curve.rate(ends...); });
    }

private:
    template <class Interpolate>
    AffineMap by_columns(Interpolate interpolate) const {
        return {interpolate(first.origin, first_rate.origin, last.origin, last_rate.origin),
                interpolate(first.x, first_rate.x, last.x, last_rate.x),
                interpolate(first.y, first_rate.y, last.y, last_rate.y),
                interpolate(first.z, first_rate.z, last.z, last_rate.z)};
    }
};

}  // namespace mote
