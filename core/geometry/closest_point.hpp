#pragma once

// Closest-point queries on convex shapes. A shape's surface is made of smooth features: faces, edges and corners. Asked
// about one feature, these functions extend it past its border; `closest_feature` asks for the nearest.

#include <cstdint>

#include "core/geometry/primitive.hpp"
#include "core/geometry/triangle.hpp"

namespace mote {

inline constexpr std::uint32_t feature_count = 32;
inline constexpr std::uint32_t closest_feature = feature_count - 1;

/// A triangle's first two features are its front and its back.
inline bool is_triangle_side(std::uint32_t feature) { return feature < 2; }

/// The surface point closest to a query point, given by its normal and its distance from the query point.
struct ClosestPoint {
    Vec3 normal;
    double distance;  ///< Signed distance along the normal; negative inside.
    double radius;    ///< A lower bound on the radius of curvature: 0 on an edge, infinite on a flat face.
    std::uint32_t feature;
};

ClosestPoint closest_point(const Primitive& primitive, const Vec3& point, std::uint32_t feature);
ClosestPoint closest_point(const Triangle& triangle, const Vec3& point, std::uint32_t feature);

/// Queries the infinite elliptic cylinder about Y whose cross-section has the X and Z of `semi_axes`.
ClosestPoint closest_point_on_tube(const Vec3& semi_axes, const Vec3& point);

}  // namespace mote
