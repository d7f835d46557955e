#include "sim/gas/tiles/tile_rows.hpp"

namespace mote {

MOTE_KERNEL float peak_of(const TileValues& values) {
    Float8 peak{};
    for_each_row([&](std::size_t row) { peak = max(peak, abs(load_row(values, row))); });
    return max_lane(peak);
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
