#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/geometry/bounds.hpp"
#include "core/runtime/buffer.hpp"
#include "render/film/tile.hpp"

namespace mote {

/// Lists, for each tile, the particles that may touch it, in the frame's order.
class TileBins {
public:
    /// A rectangle of tiles, as half-open ranges of columns and rows. All zero means no tiles.
    struct TileRange {
        std::uint16_t column_begin, column_end, row_begin, row_end;

        /// Returns the tiles that a rectangle in pixel coordinates overlaps.
        template <class Real>
        static TileRange of(Real left, Real right, Real top, Real bottom, int width, int height) {
            const auto last_x = static_cast<Real>(width - 1);
            const auto last_y = static_cast<Real>(height - 1);
            if (!(right >= 0 && bottom >= 0 && left <= last_x + 1 && top <= last_y + 1)) return {};
            const auto tile = [](Real pixel, Real last, unsigned more) {
                const auto whole = static_cast<int>(min(max(pixel, Real{0}), last));
                return static_cast<std::uint16_t>(static_cast<unsigned>(whole) / Tile::side + more);
            };
            return {tile(left, last_x, 0), tile(right, last_x, 1), tile(top, last_y, 0), tile(bottom, last_y, 1)};
        }
        /// Returns the tiles that the x and y extent of `pixels` overlaps.
        static TileRange of(const Bounds& pixels, int width, int height) {
            return of(pixels.low.x, pixels.high.x, pixels.low.y, pixels.high.y, width, height);
        }
    };

    /// A callback that fills in the tile ranges of up to `max_batch` consecutive particles, starting at `first`.
    using FindTileRanges = std::function<void(std::size_t first, std::span<TileRange> tile_ranges)>;
    static constexpr std::size_t max_batch = 256;

    TileBins(int width, int height, std::size_t particles, const FindTileRanges& find_tile_ranges);

    std::span<const std::uint32_t> of(std::size_t tile) const {
        return std::span(particles_).subspan(starts_[tile], starts_[tile + 1] - starts_[tile]);
    }

private:
    std::vector<std::size_t> starts_;
    Buffer<std::uint32_t> particles_;
};

}  // namespace mote
