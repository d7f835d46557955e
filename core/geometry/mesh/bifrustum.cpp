#include "core/geometry/mesh/bifrustum.hpp"

#include <vector>

namespace mote {

// The other triangle is clipped by each wall in turn (Sutherland and Hodgman 1974, "Reentrant polygon clipping").
bool Bifrustum::is_entered_by(const Corners& other, double share, double margin) const {
    std::vector<Vec3> polygon(other.begin(), other.end());
    std::vector<Vec3> kept;
    const auto clip = [&](const Vec3& origin, const Vec3& gradient, double least) {
        kept.clear();
        for (std::size_t i = 0; i < polygon.size(); ++i) {
            const Vec3& next = polygon[(i + 1) % polygon.size()];
            const double depth = dot(gradient, polygon[i] - origin) - least;
            const double next_depth = dot(gradient, next - origin) - least;
            if (depth >= 0) kept.push_back(polygon[i]);
            if ((depth >= 0) != (next_depth >= 0)) kept.push_back(lerp(polygon[i], next, depth / (depth - next_depth)));
        }
        polygon.swap(kept);
    };
    for (const Vec3& down : {normal_, -normal_}) {
        for (std::size_t edge = 0; edge < 3; ++edge) clip(corners_[edge], inward_[edge] + down, margin);
        clip(corners_[0], down, margin - share * height_);
    }
    return !polygon.empty();
}

}  // namespace mote
