#include "core/geometry/spatial_order.hpp"

#include <algorithm>

#include "core/parallel.hpp"

namespace mote {
namespace {

int longest_axis(std::span<const IndexedPoint> points) {
    // A few hundred points show the shape of any number.
    const std::size_t stride = (points.size() / 256) | 1U;
    Vec3f low = points[0].position;
    Vec3f high = low;
    for (std::size_t i = stride; i < points.size(); i += stride) {
        low = min(low, points[i].position);
        high = max(high, points[i].position);
    }
    return largest_axis(high - low);
}

template <float Vec3f::*Axis>
void split_at(std::span<IndexedPoint> points, std::size_t middle) {
    std::nth_element(points.begin(), points.begin() + static_cast<std::ptrdiff_t>(middle), points.end(),
                     [](const IndexedPoint& a, const IndexedPoint& b) { return a.position.*Axis < b.position.*Axis; });
}

}  // namespace

void order_spatially(std::span<IndexedPoint> points) {
    if (points.size() <= 8) return;
    std::size_t run = 8;
    while (run * 8 < points.size()) run *= 8;
    const std::size_t middle = (chunk_count(points.size(), run) + 1) / 2 * run;

    const int axis = longest_axis(points);
    (axis == 0 ? split_at<&Vec3f::x> : (axis == 1 ? split_at<&Vec3f::y> : split_at<&Vec3f::z>))(points, middle);

    const auto order_half = [&](std::size_t half) {
        order_spatially(half == 0 ? points.first(middle) : points.subspan(middle));
    };
    if (points.size() > 4096) {
        parallel_for(2, order_half);
    } else {
        order_half(0);
        order_half(1);
    }
}

}  // namespace mote
