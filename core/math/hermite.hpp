#pragma once

#include "core/math/vec3.hpp"

namespace mote {

/// The cubic Hermite curve through two values and their rates of change, at a fraction `s` of the way between them.
struct Hermite {
    double s, seconds;

    Vec3 value(const Vec3& first, const Vec3& first_rate, const Vec3& last, const Vec3& last_rate) const {
        return first + (last - first) * (s * s * (3 - 2 * s)) + first_rate * (seconds * s * square(1 - s)) +
               last_rate * (seconds * s * s * (s - 1));
    }
    /// This is exact at both ends.
    Vec3 rate(const Vec3& first, const Vec3& first_rate, const Vec3& last, const Vec3& last_rate) const {
        return (last - first) * (6 * s * (1 - s) / seconds) + first_rate * ((1 - s) * (1 - 3 * s)) +
               last_rate * (s * (3 * s - 2));
    }
};

}  // namespace mote
