#pragma once

#include "core/math/portable_math.hpp"
#include "core/math/vec3.hpp"

namespace mote {

/// A rotation, as a quaternion of length 1. The default turns nothing.
struct Quaternion {
    Vec3 vector{};
    double scalar = 1;

    /// Returns the turn about the direction of `radians`, by its length.
    static Quaternion of_turn(const Vec3& radians) {
        const double angle = length(radians);
        if (angle == 0) return {};
        const portable::SinCos half = portable::sin_cos_turns(angle / (4 * pi));
        return {radians * (half.sin / angle), half.cos};
    }

    /// Returns the rotation that takes the world's axes to these, which must be orthonormal and right-handed. It works
    /// from the largest component, which keeps the precision (Shepperd 1978, "Quaternion from rotation matrix").
    static Quaternion of_axes(const Vec3& x, const Vec3& y, const Vec3& z) {
        const double trace = x.x + y.y + z.z;
        if (trace >= max(x.x, max(y.y, z.z))) return Quaternion{{y.z - z.y, z.x - x.z, x.y - y.x}, 1 + trace}.unit();
        if (x.x >= max(y.y, z.z)) return Quaternion{{1 + 2 * x.x - trace, x.y + y.x, x.z + z.x}, y.z - z.y}.unit();
        if (y.y >= z.z) return Quaternion{{x.y + y.x, 1 + 2 * y.y - trace, y.z + z.y}, z.x - x.z}.unit();
        return Quaternion{{x.z + z.x, y.z + z.y, 1 + 2 * z.z - trace}, x.y - y.x}.unit();
    }

    /// Maps three uniform numbers evenly onto all rotations (Shoemake 1992, "Uniform random rotations").
    static Quaternion sample_uniform(double u, double v, double w) {
        const portable::SinCos first = portable::sin_cos_turns(v);
        const portable::SinCos second = portable::sin_cos_turns(w);
        return {{std::sqrt(1 - u) * first.sin, std::sqrt(1 - u) * first.cos, std::sqrt(u) * second.sin},
                std::sqrt(u) * second.cos};
    }

    /// Scales it to length 1. One of length 0 turns nothing.
    Quaternion unit() const {
        const double size = std::sqrt(length_squared(vector) + scalar * scalar);
        return size > 0 && size < infinity ? Quaternion{vector / size, scalar / size} : Quaternion{};
    }
    Quaternion inverse() const { return {-vector, scalar}; }

    Vec3 rotate(const Vec3& v) const {
        const Vec3 twice_cross = 2 * cross(vector, v);
        return v + scalar * twice_cross + cross(vector, twice_cross);
    }

    /// Returns the axis of the shortest turn that makes this rotation, times its angle in radians.
    Vec3 turn() const {
        const double sine = length(vector);
        return sine == 0 ? Vec3{}
                         : vector * (std::copysign(2 * portable::atan2(sine, std::abs(scalar)), scalar) / sine);
    }

    /// Interpolates along the shortest arc at constant speed (Shoemake 1985).
    friend Quaternion slerp(const Quaternion& from, const Quaternion& to, double fraction) {
        return of_turn((to * from.inverse()).turn() * fraction) * from;
    }

    /// Returns the rotation that is `b` and then `a`.
    friend Quaternion operator*(const Quaternion& a, const Quaternion& b) {
        return {a.scalar * b.vector + b.scalar * a.vector + cross(a.vector, b.vector),
                a.scalar * b.scalar - dot(a.vector, b.vector)};
    }
};

}  // namespace mote
