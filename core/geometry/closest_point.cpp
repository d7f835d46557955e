#include "core/geometry/closest_point.hpp"

namespace mote {
namespace {

/// A feature's id has a base-3 digit per axis: 0 between the ends, 1 beyond the high end, 2 beyond the low end.
constexpr std::array<double, 3> sign_of_digit{0, 1, -1};
std::uint32_t digit_of(double coordinate) { return coordinate < 0 ? 2 : 1; }

ClosestPoint from_edge(const Vec3& offset, const Vec3& otherwise, std::uint32_t feature) {
    const double distance = length(offset);
    return {distance > 0 ? offset / distance : otherwise, distance, 0, feature};
}

// Eberly 2013, "Distance from a point to an ellipse, an ellipsoid, or a hyperellipsoid". Newton's
// method runs on the reciprocal norm, which is concave, so it closes in from below.
ClosestPoint closest_on_ellipsoid(const Vec3& semi_axes, Vec3 point) {
    const double least = min_component(semi_axes);
    if (least == max_component(semi_axes)) {
        const ClosestPoint centre = from_edge(point, unit_y, 0);
        return {centre.normal, centre.distance - least, least, 0};
    }
    const int shortest = largest_axis(-semi_axes);
    point[shortest] = std::copysign(max(std::abs(point[shortest]), 1e-12 * least), point[shortest]);
    const Vec3 excess = semi_axes * semi_axes - Vec3::all(square(least));
    const Vec3 weighted = semi_axes * abs(point);
    double s = max_component(weighted - excess);
    for (int iteration = 0; iteration < 100; ++iteration) {
        const Vec3 unit = weighted / (excess + Vec3::all(s));
        const double step = (length(unit) - 1) * length_squared(unit) / dot(unit, unit / (excess + Vec3::all(s)));
        if (!(step > 1e-15 * s)) break;
        s += step;
    }
    const Vec3 gradient = point / (excess + Vec3::all(s));
    const double slope = length(gradient);
    return {gradient / slope, (s - square(least)) * slope, square(least) * slope, 0};
}

ClosestPoint closest_on_box(const Vec3& half_size, const Vec3& point, std::uint32_t feature) {
    constexpr std::array<std::uint32_t, 3> place{1, 3, 9};
    if (feature == closest_feature) {
        const Vec3 beyond = abs(point) - half_size;
        const int farthest = beyond.y == max_component(beyond) ? 1 : largest_axis(beyond);
        feature = 0;
        for (int axis = 0; axis < 3; ++axis) {
            if (beyond[axis] > 0 || axis == farthest) feature += place.at(axis) * digit_of(point[axis]);
        }
    }
    const Vec3 sign{sign_of_digit.at(feature % 3), sign_of_digit.at(feature / 3 % 3), sign_of_digit.at(feature / 9)};
    const Vec3 offset = abs(sign) * point - sign * half_size;
    if (length_squared(sign) == 1) return {sign, dot(sign, offset), infinity, feature};
    return from_edge(offset, normalized(sign), feature);
}

/// A cylinder's feature id is twice the digit of its end cap, plus 1 for the side wall or a rim.
ClosestPoint closest_on_cylinder(const Vec3& half_size, const Vec3& point, std::uint32_t feature) {
    const ClosestPoint side = closest_point_on_tube(half_size, point);
    if (feature == closest_feature) {
        const double beyond = std::abs(point.y) - half_size.y;
        feature = side.distance > min(beyond, 0.0) ? 1 : 0;
        if (beyond > 0 || feature == 0) feature += 2 * digit_of(point.y);
    }
    if (feature == 1) return {side.normal, side.distance, side.radius, feature};
    const Vec3 end = unit_y * sign_of_digit.at(feature / 2);
    const double height = dot(end, point) - half_size.y;
    if (feature % 2 == 0) return {end, height, infinity, feature};
    return from_edge(side.normal * side.distance + end * height, end, feature);
}

// A triangle's features: front, back, three edges by their first corners, three corners.
constexpr std::uint32_t first_edge = 2;
constexpr std::uint32_t first_corner = 5;

/// Returns where a point projects onto an edge: 0 at its start and 1 at its end, unclamped.
double fraction_along(const Vec3& edge, const Vec3& offset) {
    return edge == Vec3{} ? 0 : dot(offset, edge) / length_squared(edge);
}

std::uint32_t find_closest_feature(const Triangle& triangle, const Vec3& point) {
    if (triangle.normal != Vec3{} && triangle.covers(point, 0)) return triangle.signed_distance(point) < 0 ? 1 : 0;
    std::uint32_t feature = first_corner;
    double least = infinity;
    for (std::uint32_t corner = 0; corner < 3; ++corner) {
        const std::uint32_t next = (corner + 1) % 3;
        const Vec3 edge = triangle.corners[next] - triangle.corners[corner];
        const Vec3 offset = point - triangle.corners[corner];
        const double fraction = min(max(fraction_along(edge, offset), 0.0), 1.0);
        const double distance = length_squared(offset - fraction * edge);
        if (distance >= least) continue;
        least = distance;
        feature = fraction > 0 && fraction < 1 ? first_edge + corner : first_corner + (fraction > 0 ? next : corner);
    }
    return feature;
}

}  // namespace

ClosestPoint closest_point_on_tube(const Vec3& semi_axes, const Vec3& point) {
    const bool is_on_axis = point.x == 0 && point.z == 0;
    return closest_on_ellipsoid({semi_axes.x, max(semi_axes.x, semi_axes.z), semi_axes.z},
                                {is_on_axis ? 1e-30 : point.x, 0, point.z});
}

ClosestPoint closest_point(const Primitive& primitive, const Vec3& point, std::uint32_t feature) {
    if (primitive.kind == Primitive::Kind::box) return closest_on_box(primitive.half_size, point, feature);
    if (primitive.kind == Primitive::Kind::cylinder) return closest_on_cylinder(primitive.half_size, point, feature);
    if (std::abs(point.y) < primitive.straight) return closest_point_on_tube(primitive.half_size, point);
    return closest_on_ellipsoid(primitive.half_size, point - unit_y * std::copysign(primitive.straight, point.y));
}

ClosestPoint closest_point(const Triangle& triangle, const Vec3& point, std::uint32_t feature) {
    if (feature == closest_feature) feature = find_closest_feature(triangle, point);
    if (is_triangle_side(feature)) {
        const double side = feature == 0 ? 1 : -1;
        return {side * triangle.normal, side * triangle.signed_distance(point), infinity, feature};
    }
    const std::uint32_t corner = (feature - first_edge) % 3;
    const Vec3 offset = point - triangle.corners[corner];
    const Vec3 edge = feature < first_corner ? triangle.corners[(corner + 1) % 3] - triangle.corners[corner] : Vec3{};
    return from_edge(offset - fraction_along(edge, offset) * edge, triangle.normal != Vec3{} ? triangle.normal : unit_y,
                     feature);
}

}  // namespace mote
