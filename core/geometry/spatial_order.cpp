#include "core/geometry/spatial_order.hpp"

#include <algorithm>

#include "core/math/hash.hpp"
#include "core/runtime/parallel_algorithms.hpp"

namespace mote {
namespace {

int longest_axis(std::span<const IndexedPoint> points) {
    // A sample of a few hundred points estimates the bounds well enough.
    const std::size_t stride = (points.size() / 256) | 1U;
    Vec3f low = points[0].position;
    Vec3f high = low;
    for (std::size_t i = stride; i < points.size(); i += stride) {
        low = min(low, points[i].position);
        high = max(high, points[i].position);
    }
    return largest_axis(high - low);
}

/// Moves the points below `low` to the front and those above `high` to the back, and returns where the rest begin and
/// end.
template <float Vec3f::*Axis>
std::array<std::size_t, 2> split_in_three(std::span<IndexedPoint> points, std::span<IndexedPoint> scratch, float low,
                                          float high) {
    using Counts = std::array<std::size_t, 3>;
    std::vector<Counts> places =
        parallel_map_chunks(points.size(), parallel_grain_size, [&](std::size_t begin, std::size_t end) {
            std::size_t below = 0;
            std::size_t above = 0;
            for (std::size_t i = begin; i < end; ++i) {
                scratch[i] = points[i];
                below += static_cast<std::size_t>(points[i].position.*Axis < low);
                above += static_cast<std::size_t>(points[i].position.*Axis > high);
            }
            return Counts{below, end - begin - below - above, above};
        });
    std::size_t place = 0;
    for (std::size_t third = 0; third < 3; ++third) {
        for (Counts& chunk : places) place += std::exchange(chunk[third], place);
    }
    parallel_chunks(points.size(), parallel_grain_size, [&](std::size_t begin, std::size_t end) {
        Counts next = places[begin / parallel_grain_size];
        for (const IndexedPoint& point : scratch.subspan(begin, end - begin)) {
            const float key = point.position.*Axis;
            points[next[1 + static_cast<std::size_t>(key > high) - static_cast<std::size_t>(key < low)]++] = point;
        }
    });
    return {places[0][1], places[0][2]};
}

/// Partitions the points about index `middle`, like std::nth_element. With `scratch`, a sample first narrows a long
/// list down to the few points about the middle (Floyd and Rivest 1975).
template <float Vec3f::*Axis>
void split_at(std::span<IndexedPoint> points, std::span<IndexedPoint> scratch, std::size_t middle) {
    while (!scratch.empty() && points.size() > 2 * parallel_grain_size) {
        std::array<float, 512> keys{};
        for (std::uint32_t i = 0; i < keys.size(); ++i) keys[i] = points[mix_bits(i) % points.size()].position.*Axis;
        std::ranges::sort(keys);
        constexpr std::size_t tolerance = 32;  // Three standard deviations of a rank.
        const std::size_t rank = middle * keys.size() / points.size();
        const float low = keys[rank - min(rank, tolerance)];
        const float high = keys[min(rank + tolerance, keys.size() - 1)];
        const auto [begin, end] = split_in_three<Axis>(points, scratch, low, high);
        const bool is_between = begin <= middle && middle < end;
        if (is_between && low == high) return;
        if (end - begin == points.size()) break;
        points = is_between ? points.subspan(begin, end - begin)
                            : (middle < begin ? points.first(begin) : points.subspan(end));
        middle -= is_between ? begin : (middle < begin ? 0 : end);
    }
    std::nth_element(points.begin(), points.begin() + static_cast<std::ptrdiff_t>(middle), points.end(),
                     [](const IndexedPoint& a, const IndexedPoint& b) { return a.position.*Axis < b.position.*Axis; });
}

void order_part(std::span<IndexedPoint> points, std::span<IndexedPoint> scratch) {
    if (points.size() <= 8) return;
    std::size_t run = 8;
    while (run * 8 < points.size()) run *= 8;
    const std::size_t middle = (chunk_count(points.size(), run) + 1) / 2 * run;

    const int axis = longest_axis(points);
    (axis == 0 ? split_at<&Vec3f::x> : (axis == 1 ? split_at<&Vec3f::y> : split_at<&Vec3f::z>))(points, scratch,
                                                                                                middle);

    const auto order_half = [&](std::size_t half) {
        const auto own = [&](std::span<IndexedPoint> all) {
            return all.empty() ? all : (half == 0 ? all.first(middle) : all.subspan(middle));
        };
        order_part(own(points), own(scratch));
    };
    if (points.size() > 4096) {
        parallel_for(2, order_half);
    } else {
        order_half(0);
        order_half(1);
    }
}

}  // namespace

void sort_spatially(std::span<IndexedPoint> points, SplitMethod split_method) {
    Buffer<IndexedPoint> scratch(split_method == SplitMethod::shared ? points.size() : 0);
    order_part(points, scratch);
}

}  // namespace mote
