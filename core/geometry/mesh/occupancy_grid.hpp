#pragma once

#include <cstdint>
#include <vector>

#include "core/geometry/bounds.hpp"

namespace mote {

/// A bit for each of 64³ cells, set where a surface may be. It fits the processor's nearest cache, so it clears a small
/// box in free space several times as fast as a hierarchy does.
class OccupancyGrid {
public:
    /// The default grid clears nothing.
    OccupancyGrid() = default;
    explicit OccupancyGrid(const Bounds& bounds)
        : low_(bounds.low),
          scale_(Vec3::all(side) / max(bounds.size(), Vec3::all(1e-30))),
          columns_(std::size_t{side} * side) {}

    void add(const Bounds& box) {
        const Cells cells = cells_of(box);
        for (int x = cells.low.x; x <= cells.high.x; ++x) {
            for (int y = cells.low.y; y <= cells.high.y; ++y) columns_[x * side + y] |= cells.z_mask;
        }
    }
    void add(const OccupancyGrid& other) {
        for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i] |= other.columns_[i];
    }

    /// Returns true only if the box meets none of those that were added.
    bool is_clear(const Bounds& box) const {
        if (columns_.empty()) return false;
        const Cells cells = cells_of(box);
        if ((cells.high.x - cells.low.x + 1) * (cells.high.y - cells.low.y + 1) > max_columns) return false;
        std::uint64_t occupied = 0;
        for (int x = cells.low.x; x <= cells.high.x; ++x) {
            for (int y = cells.low.y; y <= cells.high.y; ++y) occupied |= columns_[x * side + y];
        }
        return (occupied & cells.z_mask) == 0;
    }

private:
    static constexpr int side = 64;
    /// A box over more columns than this is left to the hierarchy.
    static constexpr int max_columns = 64;

    struct Cells {
        Vec3i low, high;
        std::uint64_t z_mask;
    };

    // The cell never falls as a coordinate rises, whatever the rounding, so boxes that meet share a cell.
    Cells cells_of(const Bounds& box) const {
        const auto cell_of = [&](const Vec3& point) {
            const auto part = [](double place) {
                return place > 0 ? static_cast<int>(min<double>(place, side - 1)) : 0;
            };
            const Vec3 place = (point - low_) * scale_;
            return Vec3i{part(place.x), part(place.y), part(place.z)};
        };
        const Vec3i low = cell_of(box.low);
        const Vec3i high = cell_of(box.high);
        return {low, high, ~std::uint64_t{0} << low.z & ~std::uint64_t{0} >> (side - 1 - high.z)};
    }

    Vec3 low_{}, scale_{};
    std::vector<std::uint64_t> columns_;  // Each holds the cells along Z.
};

}  // namespace mote
