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
                visit(first_from(*row, low.x), first_from(*row, high.x + 1));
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
    /// A cell that holds points, and the rank of its first.
    struct FilledCell {
        std::uint32_t x, first;
    };
    /// All the filled cells with one Y and Z.
    struct Row {
        std::uint64_t key;
        std::uint32_t begin, end;
        std::uint32_t low_x, high_x;
    };

    static constexpr unsigned axis_bits = 21;

    /// Far points share the outermost cells.
    Cell cell_of(const Vec3& place) const {
        constexpr double half = 1U << (axis_bits - 1);
        return min(max(place * cells_per_metre_ + Vec3::all(half), Vec3{}), Vec3::all(2 * half - 1))
            .as<std::int64_t>()
            .as<std::uint64_t>();
    }

    /// Returns the first rank of a row whose cell is at `x` or beyond. Only the row's empty cells leave room for a
    /// search, which has no branch to mispredict.
    std::size_t first_from(const Row& row, std::uint64_t x) const {
        const std::size_t inside = std::clamp<std::uint64_t>(x, row.low_x, row.high_x + 1);
        const std::size_t filled = row.end - row.begin;
        const std::size_t last = row.begin + min(inside - row.low_x, filled);
        std::size_t cell = row.end - min(row.high_x + 1 - inside, filled);
        for (std::size_t size = last + 1 - cell; size > 1; size -= size / 2)
            cell += cells_[cell + size / 2 - 1].x < x ? size / 2 : 0;
        return cells_[cell].first;
    }

    double cells_per_metre_;
    Buffer<Vec3> points_;
    Buffer<std::uint32_t> sources_;
    Buffer<FilledCell> cells_;  // One more stands at the end, with the number of points.
    Buffer<Row> rows_;
};

}  // namespace mote
