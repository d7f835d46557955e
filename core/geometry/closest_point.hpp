#pragma once

// The nearest point of a convex piece. A piece's surface is made of smooth features: faces, edges
// and corners. Asked about one feature, these functions treat it as going on past its border.

#include <cstdint>

#include "core/geometry/primitive.hpp"
#include "core/geometry/triangle.hpp"

namespace mote {

inline constexpr std::uint32_t feature_count = 32;
inline constexpr std::uint32_t closest_feature = feature_count - 1;

struct ClosestPoint {
    Vec3 normal;
    double distance;  ///< Along the normal; negative inside.
    double radius;    ///< The surface curves no tighter there: 0 on an edge, infinite on a face.
    std::uint32_t feature;
};

ClosestPoint closest_point(const Primitive& primitive, const Vec3& point, std::uint32_t feature);
ClosestPoint closest_point(const Triangle& triangle, const Vec3& point, std::uint32_t feature);

/// The endless tube about Y whose cross-section has the X and Z of `semi_axes`.
ClosestPoint closest_point_on_tube(const Vec3& semi_axes, const Vec3& point);

}  // namespace mote
