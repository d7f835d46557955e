#include "render/looks/disc.hpp"

#include <array>
#include <cmath>

#include "core/math.hpp"

namespace mote {
namespace {

/// Up to this radius a filtered disc cannot be told from a filtered square.
constexpr double largest_small_radius = 1.5;

/// The share of the tent filter that lies below x.
double tent_below(double x) {
    x = lesser(greater(x, -1.0), 1.0);
    return 0.5 + x * (1 - std::abs(x) / 2);
}

/// The pixels of a tile's rows or columns whose centres lie within `reach` of `centre`.
struct PixelSpan {
    int begin, end;

    PixelSpan(double centre, double reach, int low, int high)
        : begin(first_from(centre - reach, low, high)), end(first_from(centre + reach, low, high)) {}

    static int first_from(double edge, int low, int high) {
        return static_cast<int>(lesser<double>(greater<double>(edge + 0.5, low), high));
    }
};

/// The filtered share of a segment that falls to each pixel of a span.
std::array<float, 6> shares(const PixelSpan& span, double centre, double half_width) {
    std::array<float, 6> result{};
    for (int pixel = span.begin; pixel < span.end; ++pixel) {
        const double offset = pixel + 0.5 - centre;
        result[static_cast<std::size_t>(pixel - span.begin)] =
            static_cast<float>((tent_below(offset + half_width) - tent_below(offset - half_width)) / (2 * half_width));
    }
    return result;
}

void add_small_disc(Tile& tile, const Disc& disc, const Vec3f& light) {
    // The square with the disc's variance.
    const double half_width = greater(disc.radius * (std::numbers::sqrt3 / 2), 1e-4);
    const PixelSpan columns(disc.x, half_width + filter_radius, tile.left(), tile.right());
    const PixelSpan rows(disc.y, half_width + filter_radius, tile.top(), tile.bottom());
    const auto across = shares(columns, disc.x, half_width);
    const auto down = shares(rows, disc.y, half_width);
    const Vec3f total = light * static_cast<float>(pi * square(disc.radius));
    for (int y = rows.begin; y < rows.end; ++y) {
        for (int x = columns.begin; x < columns.end; ++x) {
            const float share =
                across[static_cast<std::size_t>(x - columns.begin)] * down[static_cast<std::size_t>(y - rows.begin)];
            tile.color(x, y) += total * (share * tile.unhidden_share(x, y, static_cast<float>(disc.depth)));
        }
    }
}

void add_large_disc(Tile& tile, const Disc& disc, const Vec3f& light) {
    // Softening a round edge adds π times the filter's variance, ⅙, to the area.
    const double radius = std::sqrt(square(disc.radius) - 1.0 / 6);
    const PixelSpan columns(disc.x, radius + filter_radius, tile.left(), tile.right());
    const PixelSpan rows(disc.y, radius + filter_radius, tile.top(), tile.bottom());
    for (int y = rows.begin; y < rows.end; ++y) {
        for (int x = columns.begin; x < columns.end; ++x) {
            const double coverage = tent_below(radius - std::sqrt(square(x + 0.5 - disc.x) + square(y + 0.5 - disc.y)));
            tile.color(x, y) +=
                light * (static_cast<float>(coverage) * tile.unhidden_share(x, y, static_cast<float>(disc.depth)));
        }
    }
}

}  // namespace

void add_disc(Tile& tile, const Disc& disc, const Vec3f& light) {
    (disc.radius <= largest_small_radius ? add_small_disc : add_large_disc)(tile, disc, light);
}

void mark_depth(Tile& tile, const Disc& disc) {
    const PixelSpan columns(disc.x, greater(disc.radius, 0.5), tile.left(), tile.right());
    const PixelSpan rows(disc.y, greater(disc.radius, 0.5), tile.top(), tile.bottom());
    const auto depth = static_cast<float>(disc.depth);
    for (int y = rows.begin; y < rows.end; ++y) {
        for (int x = columns.begin; x < columns.end; ++x) {
            const double dx = std::abs(x + 0.5 - disc.x);
            const double dy = std::abs(y + 0.5 - disc.y);
            const bool is_covered = greater(dx, dy) <= 0.5 || square(dx) + square(dy) <= square(disc.radius);
            if (is_covered && tile.unhidden_share(x, y, depth) > 0) tile.depth(x, y) = lesser(tile.depth(x, y), depth);
        }
    }
}

}  // namespace mote
