#include "sim/gas/advection/tile_window.hpp"

#include <algorithm>
#include <memory>

#include "sim/gas/tiles/tile_rows.hpp"

namespace mote {
namespace {

constexpr int window_side = TileWindow::side;

/// Where each coordinate of a window takes its value from along one axis, and with what sign.
struct AxisMirror {
    std::array<int, window_side> sources{};
    std::array<float, window_side> signs{};
    bool is_identity = true;

    /// The walls are in the window's coordinates. The velocity across a wall is odd about it, and all else is even.
    AxisMirror(int low_wall, int high_wall, bool is_across, int reach) {
        const int shift = is_across ? 0 : 1;
        for (int i = tile_side - reach; i < 2 * tile_side + reach; ++i) {
            int source = i;
            float sign = 1;
            while (source < low_wall || source > high_wall - shift) {
                source = 2 * (source < low_wall ? low_wall : high_wall) - shift - source;
                sign = is_across ? -sign : sign;
            }
            sources[i] = std::clamp(source, 0, window_side - 1);
            signs[i] = is_across && (source == low_wall || source == high_wall) ? 0 : sign;
            is_identity = is_identity && source == i && signs[i] == 1;
        }
    }
};

MOTE_KERNEL void copy_rows(const TileWindow::Tiles& tiles, const AxisMirror& along_x, const AxisMirror& along_y,
                           int reach, float* window) {
    const int low = tile_side - reach;
    const int high = 2 * tile_side + reach;
    for (int x = low; x < high; ++x) {
        const auto source_x = static_cast<std::size_t>(along_x.sources[x]);
        const TileValues* const* const layer = &tiles[source_x / tile_side * 9];
        const std::size_t first_row = source_x % tile_side * tile_side * tile_side;
        const float sign_x = along_x.signs[x];
        for (int y = low; y < high; ++y) {
            const auto source_y = static_cast<std::size_t>(along_y.sources[y]);
            const float sign = sign_x * along_y.signs[y];
            const TileValues* const* const column = layer + source_y / tile_side * 3;
            const std::size_t index = first_row + source_y % tile_side * tile_side;
            const Vec3x8 row{load_row(*column[0], index) * sign, load_row(*column[1], index) * sign,
                             load_row(*column[2], index) * sign};
            // The next window usually needs the same row of the tile that follows in memory.
            __builtin_prefetch(reinterpret_cast<const char*>(column[2] + 1) + index * sizeof(float));
            float* const target = window + TileWindow::index_of({x, y, 0});
            store_packet(target, row.x);
            store_packet(target + tile_side, row.y);
            store_packet(target + std::ptrdiff_t{2} * tile_side, row.z);
        }
    }
}

struct Four {
    Float8 a, b, c, d;
};

/// Transposes the 4 × 4 matrix in each half of four vectors.
Four transposed(const Four& rows) {
    const auto low = [](Float8 p, Float8 q) { return __builtin_shufflevector(p, q, 0, 8, 1, 9, 4, 12, 5, 13); };
    const auto high = [](Float8 p, Float8 q) { return __builtin_shufflevector(p, q, 2, 10, 3, 11, 6, 14, 7, 15); };
    const Four mixed{low(rows.a, rows.c), low(rows.b, rows.d), high(rows.a, rows.c), high(rows.b, rows.d)};
    return {low(mixed.a, mixed.b), high(mixed.a, mixed.b), low(mixed.c, mixed.d), high(mixed.c, mixed.d)};
}

/// Eight lookups. They are taken in pairs, `Lane` and `Lane` + 4, each with four values along Z in its half of a
/// vector.
struct Lookups {
    const float* window;
    std::array<std::int32_t, 8> starts{};
    Vec3x8 fractions{};
    /// True if the lookups start in eight consecutive cells, as they do wherever the flow is even. Whole vectors can
    /// then be loaded, which give the same sums in half the time.
    bool is_row = false;

    /// Each lookup starts `lead` cells below its own, along every axis.
    Lookups(const float* values, const TileVectors& places, std::size_t row, int lead) : window(values) {
        const Vec3x8 place{load_row(places[0], row), load_row(places[1], row), load_row(places[2], row)};
        const Int8 x = __builtin_convertvector(place.x, Int8);
        const Int8 y = __builtin_convertvector(place.y, Int8);
        const Int8 z = __builtin_convertvector(place.z, Int8);
        fractions = place - Vec3x8{__builtin_convertvector(x, Float8), __builtin_convertvector(y, Float8),
                                   __builtin_convertvector(z, Float8)};
        const Int8 indices = (x * window_side + y) * window_side + z - TileWindow::index_of(Vec3i::all(lead));
        store_packet(starts.data(), indices);
        const Int8 first = __builtin_shufflevector(indices, indices, 0, 0, 0, 0, 0, 0, 0, 0);
        is_row = movemask(indices - first == Int8{0, 1, 2, 3, 4, 5, 6, 7}) == 0xFFU;
    }

    Float8 load_whole(int x, int y, int z) const {
        return load_packet<Float8>(window + starts[0] + TileWindow::index_of({x, y, z}));
    }

    template <int Lane>
    Float8 load(int x, int y) const {
        const auto low = load_packet<Float4>(window + starts[Lane] + TileWindow::index_of({x, y, 0}));
        const auto high = load_packet<Float4>(window + starts[Lane + 4] + TileWindow::index_of({x, y, 0}));
        return concat(low, high);
    }
};

template <int Lane>
Float8 spread(Float8 weights) {
    return __builtin_shufflevector(weights, weights, Lane, Lane, Lane, Lane, Lane + 4, Lane + 4, Lane + 4, Lane + 4);
}

template <int Lane>
Four spread(const Four& weights) {
    return {spread<Lane>(weights.a), spread<Lane>(weights.b), spread<Lane>(weights.c), spread<Lane>(weights.d)};
}

Float8 weighted_sum(const Four& values, const Four& weights) {
    return (values.a * weights.a + values.b * weights.b) + (values.c * weights.c + values.d * weights.d);
}

Four lagrange_weights(Float8 t) {
    const Float8 inner = t * (t - 1.0F) * (1.0F / 6);
    const Float8 outer = (t + 1.0F) * (t - 2.0F) * 0.5F;
    return {inner * (2.0F - t), outer * (t - 1.0F), -outer * t, inner * (t + 1.0F)};
}

template <int Lane>
Float8 bilinear(const Lookups& lookups) {
    const auto along_y = [&](int x) {
        return lerp(lookups.load<Lane>(x, 0), lookups.load<Lane>(x, 1), spread<Lane>(lookups.fractions.y));
    };
    return lerp(along_y(0), along_y(1), spread<Lane>(lookups.fractions.x));
}

Float8 bilinear_row(const Lookups& lookups, int z) {
    const auto along_y = [&](int x) {
        return lerp(lookups.load_whole(x, 0, z), lookups.load_whole(x, 1, z), lookups.fractions.y);
    };
    return lerp(along_y(0), along_y(1), lookups.fractions.x);
}

/// The interpolation across X and Y, with the range of the four innermost rows.
struct Bicubic {
    Float8 value, least, most;
};

template <class Load>
Bicubic bicubic(Load load, const Four& x_weights, const Four& y_weights) {
    const auto rows = [&](int x) { return Four{load(x, 0), load(x, 1), load(x, 2), load(x, 3)}; };
    const Four second = rows(1);
    const Four third = rows(2);
    const Four sums{weighted_sum(rows(0), y_weights), weighted_sum(second, y_weights), weighted_sum(third, y_weights),
                    weighted_sum(rows(3), y_weights)};
    return {weighted_sum(sums, x_weights), min(min(second.b, second.c), min(third.b, third.c)),
            max(max(second.b, second.c), max(third.b, third.c))};
}

template <int Lane>
Bicubic bicubic_pair(const Lookups& lookups, const Four& x_weights, const Four& y_weights) {
    return bicubic([&](int x, int y) { return lookups.load<Lane>(x, y); }, spread<Lane>(x_weights),
                   spread<Lane>(y_weights));
}

/// Returns the interpolations in the four layers along Z.
std::array<Bicubic, 4> bicubic_layers(const Lookups& lookups) {
    const Four x_weights = lagrange_weights(lookups.fractions.x);
    const Four y_weights = lagrange_weights(lookups.fractions.y);
    if (lookups.is_row) {
        const auto layer = [&](int z) {
            return bicubic([&](int x, int y) { return lookups.load_whole(x, y, z); }, x_weights, y_weights);
        };
        return {layer(0), layer(1), layer(2), layer(3)};
    }
    const std::array pairs{
        bicubic_pair<0>(lookups, x_weights, y_weights), bicubic_pair<1>(lookups, x_weights, y_weights),
        bicubic_pair<2>(lookups, x_weights, y_weights), bicubic_pair<3>(lookups, x_weights, y_weights)};
    const Four value = transposed({pairs[0].value, pairs[1].value, pairs[2].value, pairs[3].value});
    const Four least = transposed({pairs[0].least, pairs[1].least, pairs[2].least, pairs[3].least});
    const Four most = transposed({pairs[0].most, pairs[1].most, pairs[2].most, pairs[3].most});
    return {{{value.a, least.a, most.a},
             {value.b, least.b, most.b},
             {value.c, least.c, most.c},
             {value.d, least.d, most.d}}};
}

template <bool Clamps>
void interpolate_cubic(const float* window, const TileVectors& places, TileValues& result) {
    for (std::size_t row = 0; row < tile_cells; row += tile_side) {
        const Lookups lookups(window, places, row, 1);
        const auto [a, b, c, d] = bicubic_layers(lookups);
        Float8 value = weighted_sum({a.value, b.value, c.value, d.value}, lagrange_weights(lookups.fractions.z));
        if constexpr (Clamps) value = min(max(value, min(b.least, c.least)), max(b.most, c.most));
        store_row(result, row, value);
    }
}

MOTE_KERNEL void look_up_linear(const float* window, const TileVectors& places, TileValues& result) {
    for (std::size_t row = 0; row < tile_cells; row += tile_side) {
        const Lookups lookups(window, places, row, 0);
        const Four along_z =
            lookups.is_row
                ? Four{bilinear_row(lookups, 0), bilinear_row(lookups, 1), {}, {}}
                : transposed({bilinear<0>(lookups), bilinear<1>(lookups), bilinear<2>(lookups), bilinear<3>(lookups)});
        store_row(result, row, lerp(along_z.a, along_z.b, lookups.fractions.z));
    }
}

MOTE_KERNEL void look_up_cubic(const float* window, const TileVectors& places, TileValues& result) {
    interpolate_cubic<false>(window, places, result);
}

MOTE_KERNEL void look_up_clamped_cubic(const float* window, const TileVectors& places, TileValues& result) {
    interpolate_cubic<true>(window, places, result);
}

}  // namespace

TileWindow::Tiles TileWindow::tiles_around(const TileGrid& grid, const TileField& field, std::size_t tile,
                                           const TileValues& outside) {
    Tiles tiles{};
    std::ranges::transform(grid.neighbours(tile), tiles.begin(),
                           [&](std::int32_t other) { return other != TileGrid::absent ? &field[other] : &outside; });
    return tiles;
}

TileWindow& TileWindow::of_this_thread() {
    thread_local const auto window = std::make_unique<TileWindow>();
    return *window;
}

void TileWindow::gather(const Tiles& tiles, const GasLattice& lattice, const Vec3i& origin, int face_axis, int reach) {
    const auto mirror = [&](int axis) {
        const int first = origin[axis] - tile_side;
        return AxisMirror(lattice.wall_at(2 * axis).value_or(first - side) - first,
                          lattice.wall_at(2 * axis + 1).value_or(first + 2 * side) - first, axis == face_axis, reach);
    };
    copy_rows(tiles, mirror(0), mirror(1), reach, values_.data());
    const AxisMirror along_z = mirror(2);
    const int low = tile_side - reach;
    const int high = 2 * tile_side + reach - 1;
    for (int z = low; z <= high && !along_z.is_identity; ++z) {
        if (along_z.sources[z] == z && along_z.signs[z] == 1) continue;
        for_each_cell({low, low, 0}, {high, high, 0}, [&](const Vec3i& row) {
            values_[index_of(row) + z] = values_[index_of(row) + along_z.sources[z]] * along_z.signs[z];
        });
    }
}

void TileWindow::sample_linear(const TileVectors& places, TileValues& result) const {
    look_up_linear(data(), places, result);
}

void TileWindow::sample_cubic(const TileVectors& places, TileValues& result) const {
    look_up_cubic(data(), places, result);
}

void TileWindow::sample_clamped_cubic(const TileVectors& places, TileValues& result) const {
    look_up_clamped_cubic(data(), places, result);
}

}  // namespace mote
