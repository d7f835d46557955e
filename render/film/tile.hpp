#pragma once

#include <algorithm>
#include <cstddef>

#include "core/simd/float8.hpp"

namespace mote {

/// A square block of an image's pixels. One thread draws all of it, in a fixed order.
struct Tile {
    static constexpr int side = 32;
    static constexpr std::size_t area = 1024;

    static int count_along(int pixels) { return (pixels + side - 1) / side; }
    static std::size_t count(int width, int height) {
        return static_cast<std::size_t>(count_along(width)) * static_cast<std::size_t>(count_along(height));
    }

    Tile(int width, int height, std::size_t number)
        : index(number),
          left(static_cast<int>(number) % count_along(width) * side),
          top(static_cast<int>(number) / count_along(width) * side),
          right(std::min(left + side, width)),
          bottom(std::min(top + side, height)) {}

    /// Returns a pixel's index in the tile's own arrays.
    std::size_t index_of(int x, int y) const {
        return static_cast<std::size_t>(y - top) * side + static_cast<std::size_t>(x - left);
    }

    Vec3i pixel_at(std::size_t pixel_index) const {
        return {left + static_cast<int>(pixel_index % side), top + static_cast<int>(pixel_index / side), 0};
    }

    template <class Visit>
    void for_each_pixel(Visit visit) const {
        for (int y = top; y < bottom; ++y) {
            for (int x = left; x < right; ++x) visit(x, y);
        }
    }

    std::size_t index;
    int left, top, right, bottom;
};

/// 4 × 4 pixels of a tile with separable coverage: a pixel's coverage is its column's times its row's.
struct PixelBlock {
    std::size_t pixel_index;  ///< The tile index of the top left pixel.
    Float8 coverages;         ///< The coverages of the four columns, and then of the four rows.
};

}  // namespace mote
