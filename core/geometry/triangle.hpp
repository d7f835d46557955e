#pragma once

#include <array>

#include "core/math/vec3.hpp"

namespace mote {

/// A vector for each corner of a triangle.
using Corners = std::array<Vec3, 3>;

/// Interpolates three values by barycentric weights, which add up to 1.
inline Vec3 blend(const Corners& values, const Vec3& weights) {
    return values[0] + weights.y * (values[1] - values[0]) + weights.z * (values[2] - values[0]);
}

struct Triangle {
    Corners corners;
    Vec3 normal;  ///< Of length 1, or zero if it has no area.

    static Triangle through(const Vec3& a, const Vec3& b, const Vec3& c) {
        return {{a, b, c}, normalized(cross(b - a, c - a))};
    }

    double twice_area() const { return dot(inward(0), corners[2] - corners[0]); }
    double signed_distance(const Vec3& point) const { return dot(normal, point - corners[0]); }
    /// Returns the in-plane inward normal of the edge that starts at corner `edge`, scaled by that edge's length.
    Vec3 inward(std::size_t edge) const { return cross(normal, corners[edge == 2 ? 0 : edge + 1] - corners[edge]); }
    /// True if the point projects onto the triangle, or within `margin` of it.
    bool covers(const Vec3& point, double margin) const {
        // This has no branch, so that kernels can call it.
        const auto excess = [&](std::size_t edge) {
            const Vec3 direction = inward(edge);
            const double depth = dot(direction, point - corners[edge]);
            return depth * std::abs(depth) + square(margin) * length_squared(direction);
        };
        return min(excess(0), min(excess(1), excess(2))) >= 0;
    }
    /// Returns the barycentric coordinates of `point` projected onto the triangle's plane.
    Vec3 barycentrics(const Vec3& point) const {
        const double whole = twice_area();
        if (!(whole > 0)) return Vec3::all(1.0 / 3);
        const double second = dot(inward(2), point - corners[0]) / whole;
        const double third = dot(inward(0), point - corners[0]) / whole;
        return {1 - second - third, second, third};
    }
};

}  // namespace mote
