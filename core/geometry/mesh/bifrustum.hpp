#pragma once

#include "core/geometry/triangle.hpp"
#include "core/math/portable_math.hpp"

namespace mote {

/// The space on both sides of a triangle whose walls lean in from the edges at 45 degrees. It is cut off at a quarter
/// of the triangle's inradius. On most meshes no other triangle enters it, or none enters the part next to the
/// triangle.
class Bifrustum {
public:
    explicit Bifrustum(const Triangle& triangle) : corners_(triangle.corners), normal_(triangle.normal) {
        double perimeter = 0;
        for (std::size_t edge = 0; edge < 3; ++edge) {
            const Vec3 inward = triangle.inward(edge);
            const double edge_length = length(inward);
            inward_[edge] = inward * (1 / edge_length);
            perimeter += edge_length;
        }
        height_ = triangle.twice_area() / (4 * perimeter);
    }

    double height() const { return height_; }
    /// Returns how far within the triangle's nearest edge a point lies.
    double depth_of(const Vec3& point) const {
        const auto depth = [&](std::size_t edge) { return dot(inward_[edge], point - corners_[edge]); };
        return min(depth(0), min(depth(1), depth(2)));
    }

    /// Returns the share of the height that holds a box of half size `reach`, with `margin` to spare, on its way
    /// between two points. It is infinity if the box comes that near a wall, or if the triangle has no area.
    double share_holding(const Vec3& from, const Vec3& to, const Vec3& reach, double margin) const {
        const double height =
            max(std::abs(dot(normal_, from - corners_[0])), std::abs(dot(normal_, to - corners_[0]))) +
            dot(abs(normal_), reach) + margin;
        const auto depth = [&](std::size_t edge) {
            const Vec3& inward = inward_[edge];
            return min(dot(inward, from - corners_[edge]), dot(inward, to - corners_[edge])) - dot(abs(inward), reach);
        };
        return height < min(depth(0), min(depth(1), depth(2))) ? height / height_ : infinity;
    }

    /// True if a part of another triangle is `margin` or more inside a share of the height.
    bool is_entered_by(const Corners& other, double share, double margin) const;

private:
    Corners corners_;
    Corners inward_{};  // The edges' normals in the triangle's plane, of length 1.
    Vec3 normal_;
    double height_ = 0;
};

}  // namespace mote
