#include "sim/gas/tiles/tile_rows.hpp"

#include <algorithm>

namespace mote {

MOTE_KERNEL float peak_of(const TileValues& values) {
    // Baseline x86-64 would compare a Float8 one lane at a time.
    std::array<float, 32> peaks{};
    for (std::size_t first = 0; first < tile_cells; first += peaks.size()) {
#pragma GCC unroll 1
        for (std::size_t i = 0; i < peaks.size(); ++i) peaks[i] = max(peaks[i], std::abs(values[first + i]));
    }
    return std::ranges::max(peaks);
}

MOTE_KERNEL double sum_of_tile(const TileValues& values) {
    Float8 total{};
    for_each_row([&](std::size_t row) { total += load_row(values, row); });
    return sum(total);
}

MOTE_KERNEL void add_scaled(const TileValues& a, float factor, const TileValues& b, TileValues& result) {
    for_each_row([&](std::size_t row) { store_row(result, row, load_row(a, row) + load_row(b, row) * factor); });
}

}  // namespace mote
