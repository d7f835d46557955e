#pragma once

#include <algorithm>
#include <span>

#include "core/geometry/bounds.hpp"
#include "core/runtime/buffer.hpp"

namespace mote {

/// Finds the points near a place. It is a cell list: the points sorted by their cells, along X within rows. So the
/// order in which it visits them depends on the points alone, and its memory follows them and not the space between
/// them.
class NeighbourGrid {
public:
    /// Searches are quickest for a radius of about `cell_size`. If that is 0, one is chosen from the points' density.
    NeighbourGrid(std::span<const Vec3> points, double cell_size);

    std::size_t size() const { return points_.size(); }
    /// A point's rank is its place in the sorted order. This returns where it stood in the list that was given.
    std::uint32_t source_of(std::size_t rank) const { return sources_[rank]; }
    const Vec3& point(std::size_t rank) const { return points_[rank]; }

    /// Calls `visit(begin, end)` for each run of ranks whose cells a box touches.
    template <class Visit>
    void for_each_run(const Bounds& box, Visit visit) const {
        const Cell low = cell_of(box.low);
        const Cell high = cell_of(box.high);
        for (auto row = rows_.begin(); row != rows_.end();) {
            const std::uint64_t z = max(row->key >> axis_bits, low.z);
            if (z > high.z) return;
            row = std::ranges::lower_bound(row, rows_.end(), z << axis_bits | low.y, {}, &Row::key);
            for (; row != rows_.end() && row->key <= (z << axis_bits | high.y); ++row) {
                const std::size_t begin = first_from(row->begin, row->end, low.x);
                visit(begin, first_from(begin, row->end, high.x + 1));
            }
            if (z == high.z) return;
            row = std::ranges::lower_bound(row, rows_.end(), (z + 1) << axis_bits, {}, &Row::key);
        }
    }

    /// Calls `visit(rank)` for each point that is no farther than `radius` from `centre`.
    template <class Visit>
    void for_each_within(const Vec3& centre, double radius, Visit visit) const {
        if (!(radius >= 0)) return;
        for_each_run(Bounds::around(centre, Vec3::all(radius)), [&](std::size_t begin, std::size_t end) {
            for (std::size_t rank = begin; rank < end; ++rank) {
                if (length_squared(points_[rank] - centre) <= square(radius)) visit(rank);
            }
        });
    }

    double count_within(const Vec3& centre, double radius) const;
    /// Returns how many other points lie within `radius` of one of the grid's own.
    double count_others(const Vec3& own, double radius) const;

private:
    using Cell = Vector3<std::uint64_t>;
    /// The points of all the cells with one Y and Z.
    struct Row {
        std::uint64_t key;
        std::size_t begin, end;
    };

    static constexpr unsigned axis_bits = 21;

    /// Far points share the outermost cells.
    Cell cell_of(const Vec3& place) const {
        constexpr double half = 1U << (axis_bits - 1);
        return min(max(place * cells_per_metre_ + Vec3::all(half), Vec3{}), Vec3::all(2 * half - 1))
            .as<std::int64_t>()
            .as<std::uint64_t>();
    }

    /// Returns the first rank of a row whose cell is at `x` or beyond. The search has no branch to mispredict.
    std::size_t first_from(std::size_t begin, std::size_t end, std::uint64_t x) const {
        if (begin == end) return end;
        for (std::size_t size = end - begin; size > 1; size -= size / 2)
            begin += columns_[begin + size / 2 - 1] < x ? size / 2 : 0;
        return begin + (columns_[begin] < x ? 1 : 0);
    }

    double cells_per_metre_;
    Buffer<Vec3> points_;
    Buffer<std::uint32_t> sources_, columns_;
    Buffer<Row> rows_;
};

}  // namespace mote
