#include "render/lights/sky.hpp"

#include <algorithm>
#include <span>

#include "core/color.hpp"
#include "core/parallel.hpp"

namespace mote {
namespace {

constexpr int cell_columns = 256;
constexpr int cell_rows = 128;

double across_of(const Vec3& direction) { return 0.5 + portable::atan2(direction.x, -direction.z) / (2 * pi); }
double down_of(const Vec3& direction) {
    return portable::atan2(std::sqrt(square(direction.x) + square(direction.z)), direction.y) / pi;
}

/// Where a share of the total falls among running sums, with its fraction.
double invert(std::span<const double> sums, double share) {
    const double wanted = share * sums.back();
    const auto index =
        lesser(static_cast<std::size_t>(std::ranges::upper_bound(sums, wanted) - sums.begin()), sums.size() - 1);
    const double before = index > 0 ? sums[index - 1] : 0;
    return static_cast<double>(index) + lesser((wanted - before) / (sums[index] - before), 0.999999);
}

}  // namespace

SkyMap::SkyMap(Bitmap bitmap) : bitmap_(std::move(bitmap)), cells_(Bitmap::blank(cell_columns, cell_rows)) {
    // Enough taps to meet every pixel, so that a small sun is not missed.
    const int taps = 2 + greater(bitmap_.width / cell_columns, 2 * bitmap_.height / cell_rows);
    parallel_for(cells_.pixels.size(), [&](std::size_t cell) {
        const auto column = static_cast<int>(cell % cell_columns);
        const auto row = static_cast<int>(cell / cell_columns);
        Vec3 sum{};
        for (int down = 0; down < taps; ++down) {
            for (int across = 0; across < taps; ++across)
                sum += radiance(direction_at((column + (across + 0.5) / taps) / cell_columns,
                                             (row + (down + 0.5) / taps) / cell_rows));
        }
        const Vec3 mean = sum / square(taps);
        cells_.pixels[cell] = with_alpha(mean.as<float>(), static_cast<float>(luminance(mean)) + 1e-12F);
    });
    for (int row = 0; row < cell_rows; ++row) {
        double sum = 0;
        for (int column = 0; column < cell_columns; ++column) column_sums_.push_back(sum += cells_.at(column, row)[3]);
        row_sums_.push_back(sum + (row > 0 ? row_sums_.back() : 0));
    }
}

Vec3 SkyMap::direction_at(double across, double down_in_area) {
    const double y = 1 - 2 * down_in_area;
    const double ring = std::sqrt(greater(0.0, 1 - y * y));
    const portable::SinCos turn = portable::sin_cos_turns(across - 0.5);
    return {ring * turn.sin, y, -ring * turn.cos};
}

Vec3 SkyMap::radiance(const Vec3& direction) const {
    const double x = (across_of(direction) + 1) * bitmap_.width - 0.5;
    const double y = lesser(greater(down_of(direction) * bitmap_.height - 0.5, 0.0), bitmap_.height - 1.0);
    const auto left = static_cast<int>(x);
    const auto top = static_cast<int>(y);
    const auto along = [&](int row) {
        return mix(bitmap_.at(left % bitmap_.width, row), bitmap_.at((left + 1) % bitmap_.width, row),
                   static_cast<float>(x - left));
    };
    return rgb_of(mix(along(top), along(lesser(top + 1, bitmap_.height - 1)), static_cast<float>(y - top)))
        .as<double>();
}

Vec3 SkyMap::draw(double u, double v) const {
    const double row = invert(row_sums_, u);
    const double column =
        invert(std::span(column_sums_).subspan(static_cast<std::size_t>(row) * cell_columns, cell_columns), v);
    return direction_at(column / cell_columns, row / cell_rows);
}

double SkyMap::density(const Vec3& direction) const {
    const int column = std::clamp(static_cast<int>(across_of(direction) * cell_columns), 0, cell_columns - 1);
    const int row = std::clamp(static_cast<int>((1 - direction.y) / 2 * cell_rows), 0, cell_rows - 1);
    return cells_.at(column, row)[3] / row_sums_.back() * (cell_columns * cell_rows / (4 * pi));
}

std::vector<Sky::Patch> Sky::patches() const {
    const int columns = map ? cell_columns : 32;
    const int rows = map ? cell_rows : 16;
    std::vector<Patch> all;
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < columns; ++column) {
            const Vec3 light = map ? color * rgb_of(map->cells().at(column, row)).as<double>() : color;
            all.push_back({turn.turn(SkyMap::direction_at((column + 0.5) / columns, (row + 0.5) / rows)),
                           light * (4 * pi / (columns * rows))});
        }
    }
    return all;
}

}  // namespace mote
