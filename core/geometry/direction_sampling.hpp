#pragma once

#include <cmath>

#include "core/math/portable_math.hpp"

namespace mote {

/// Transforms a vector to world space from a frame whose z is the unit vector `axis` (Duff et al. 2017, "Building an
/// orthonormal basis, revisited").
inline Vec3 from_local_frame(const Vec3& local, const Vec3& axis) {
    const double sign = std::copysign(1.0, axis.z);
    const double a = -1 / (sign + axis.z);
    const double b = axis.x * axis.y * a;
    const Vec3 tangent{1 + sign * axis.x * axis.x * a, sign * b, -sign * axis.x};
    const Vec3 bitangent{b, sign + axis.y * axis.y * a, -axis.y};
    return local.x * tangent + local.y * bitangent + local.z * axis;
}

/// Maps two uniform numbers evenly onto the directions whose z is at least `lowest_cosine`.
inline Vec3 sample_spherical_cap(double lowest_cosine, double u, double v) {
    const double z = lerp(1.0, lowest_cosine, u);
    const double ring = std::sqrt(max(0.0, 1 - z * z));
    const portable::SinCos turn = portable::sin_cos_turns(v);
    return {ring * turn.cos, ring * turn.sin, z};
}

/// Returns the unit vector in XZ that lies `turns` revolutions about +Y from +X.
inline Vec3 sample_unit_circle(double turns) {
    const portable::SinCos turn = portable::sin_cos_turns(turns);
    return {turn.cos, 0, -turn.sin};
}

inline Vec3 sample_uniform_sphere(double u, double v) { return sample_spherical_cap(-1, u, v); }

/// Returns one of `count` evenly spread directions on a Fibonacci spiral, which runs from +Y down.
inline Vec3 fibonacci_direction(int index, int count) {
    const Vec3 spiral = sample_uniform_sphere((index + 0.5) / count, index * (std::numbers::phi - 1));
    return {spiral.x, spiral.z, spiral.y};
}

/// Samples uniformly in solid angle within the cone about `axis` whose half angle has this cosine.
inline Vec3 sample_uniform_cone(const Vec3& axis, double cosine, double u, double v) {
    return from_local_frame(sample_spherical_cap(cosine, u, v), axis);
}

}  // namespace mote
