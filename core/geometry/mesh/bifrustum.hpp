#pragma once

#include "core/geometry/triangle.hpp"

namespace mote {

/// The space on both sides of a triangle whose walls lean in from the edges at 45 degrees. It is cut off at a quarter
/// of the triangle's inradius. On most meshes no other triangle enters it.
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

    /// True if a box of half size `reach` stays more than `margin` inside, on its way between two points. It is false
    /// if the triangle has no area.
    bool contains(const Vec3& from, const Vec3& to, const Vec3& reach, double margin) const {
        const double height =
            max(std::abs(dot(normal_, from - corners_[0])), std::abs(dot(normal_, to - corners_[0]))) +
            dot(abs(normal_), reach) + margin;
        const auto depth = [&](std::size_t edge) {
            const Vec3& inward = inward_[edge];
            return min(dot(inward, from - corners_[edge]), dot(inward, to - corners_[edge])) - dot(abs(inward), reach);
        };
        return height < min(height_, min(depth(0), min(depth(1), depth(2))));
    }

    /// True if a part of another triangle is `margin` or more inside.
    bool is_entered_by(const Corners& other, double margin) const;

private:
    Corners corners_;
    Corners inward_{};  // The edges' normals in the triangle's plane, of length 1.
    Vec3 normal_;
    double height_ = 0;
};

}  // namespace mote
