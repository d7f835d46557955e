#include "core/geometry/neighbour_grid.hpp"

#include <algorithm>
#include <compare>

#include "core/math/portable_math.hpp"
#include "core/runtime/parallel_algorithms.hpp"

namespace mote {
namespace {

/// Returns a cell size at which an even cloud would have about eight points a cell. The cloud's size is taken from the
/// middle nine tenths of a sample, so that a few far points do not put all the others into one cell.
double cell_size_for(std::span<const Vec3> points) {
    if (points.empty()) return 1;
    constexpr std::size_t sample_size = 1024;
    double size = 1e-9;
    for (int axis = 0; axis < 3; ++axis) {
        std::vector<double> sample;
        for (std::size_t i = 0; i < points.size(); i += 1 + points.size() / sample_size)
            sample.push_back(points[i][axis]);
        std::ranges::sort(sample, [](double a, double b) { return std::is_lt(std::strong_order(a, b)); });
        const std::size_t left_out = sample.size() / 20;
        size = max(sample[sample.size() - 1 - left_out] - sample[left_out], size);
    }
    return size * portable::pow(8.0 / static_cast<double>(points.size()), 1.0 / 3);
}

}  // namespace

NeighbourGrid::NeighbourGrid(std::span<const Vec3> points, double cell_size)
    : cells_per_metre_(1 / (cell_size > 0 ? cell_size : cell_size_for(points))) {
    struct Entry {
        std::uint64_t key;
        std::uint32_t source;
    };
    Buffer<Entry> entries = parallel_map(points.size(), [&](std::size_t i) {
        const Cell cell = cell_of(points[i]);
        return Entry{(cell.z << axis_bits | cell.y) << axis_bits | cell.x, static_cast<std::uint32_t>(i)};
    });
    parallel_stable_sort(entries, &Entry::key);

    const std::size_t count = entries.size();
    points_ = parallel_map(count, [&](std::size_t i) { return points[entries[i].source]; });
    sources_ = parallel_map(count, [&](std::size_t i) { return entries[i].source; });
    cells_ = parallel_map_if(
        count + 1, [&](std::size_t i) { return i == 0 || i == count || entries[i].key != entries[i - 1].key; },
        [&](std::size_t i) {
            return FilledCell{i < count ? static_cast<std::uint32_t>(entries[i].key % (1U << axis_bits)) : 0,
                              static_cast<std::uint32_t>(i)};
        });
    const auto filled = static_cast<std::uint32_t>(cells_.size() - 1);
    const auto row_key = [&](std::size_t cell) { return entries[cells_[cell].first].key >> axis_bits; };
    rows_ = parallel_map_if(
        filled, [&](std::size_t cell) { return cell == 0 || row_key(cell) != row_key(cell - 1); },
        [&](std::size_t cell) {
            return Row{row_key(cell), static_cast<std::uint32_t>(cell), 0, cells_[cell].x, 0};
        });
    for (std::size_t i = 0; i < rows_.size(); ++i) {
        rows_[i].end = i + 1 < rows_.size() ? rows_[i + 1].begin : filled;
        rows_[i].high_x = cells_[rows_[i].end - 1].x;
    }
}

double NeighbourGrid::count_within(const Vec3& centre, double radius) const {
    double count = 0;
    for_each_within(centre, radius, [&](std::size_t /*rank*/) { ++count; });
    return count;
}

double NeighbourGrid::count_others(const Vec3& own, double radius) const {
    return max(count_within(own, radius) - 1, 0.0);
}

}  // namespace mote
