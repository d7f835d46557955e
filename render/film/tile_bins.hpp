#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "core/geometry/bounds.hpp"

namespace mote {

/// For each tile, the particles that may touch it, in the frame's order.
class TileBins {
public:
    /// Columns and rows of tiles, each from `begin` up to `end`. All zero for none.
    struct Cover {
        std::uint16_t column_begin, column_end, row_begin, row_end;

        /// Of the x and y of some bounds.
        static Cover of(const Bounds& pixels, int width, int height);
    };

    TileBins(int width, int height, std::size_t particles, const std::function<Cover(std::size_t)>& cover_of);

    std::span<const std::uint32_t> of(std::size_t tile) const {
        return std::span(particles_).subspan(starts_[tile], starts_[tile + 1] - starts_[tile]);
    }

private:
    std::vector<std::size_t> starts_;
    Buffer<std::uint32_t> particles_;
};

}  // namespace mote
