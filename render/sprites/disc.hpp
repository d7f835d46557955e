#pragma once

#include <array>
#include <utility>

#include "core/float4.hpp"
#include "core/float8.hpp"
#include "core/math.hpp"
#include "render/film/tile.hpp"

namespace mote {

/// A particle in the picture at one instant, in pixels.
struct Disc {
    double x, y, radius;
    double depth;
    double confusion = 0;  ///< The radius of its blur; see View::confusion.

    /// Whether, once filtered, it cannot be told from a square.
    bool is_small() const { return square(radius) + square(confusion) <= square(1.5); }
};

/// How far beyond its radius a sharp, filtered disc reaches, in pixels.
inline constexpr double filter_radius = 1;

/// The same for its blur, as a multiple of that.
inline constexpr double confusion_reach = 1.25;

/// The share of the tent filter that lies below x.
template <class Floats>
Floats tent_below(Floats x) {
    x = min(max(x, Floats{} - 1), Floats{} + 1);
    return 0.5F + x * (1 - abs(x) * 0.5F);
}

/// The half width of the tent with the variance of the filter and a disc of blur together.
inline double softness_of(double blur) { return std::sqrt(1 + 1.5 * square(blur)); }

/// The pixels of a tile's rows or columns whose centres lie within `reach` of `centre`.
struct PixelSpan {
    int begin, end;

    PixelSpan(double centre, double reach, int low, int high)
        : begin(first_from(centre - reach, low, high)), end(first_from(centre + reach, low, high)) {}

    static int first_from(double edge, int low, int high) {
        return static_cast<int>(lesser<double>(greater<double>(edge + 0.5, low), high));
    }
};

/// A small disc as the square of its area and variance, whose coverage is a product along the two axes.
class SmallDisc {
public:
    explicit SmallDisc(const Disc& disc)
        : disc_(disc), half_width_(greater(std::sqrt(0.75 * (square(disc.radius) + square(disc.confusion))), 0.01)) {}

    /// Calls `visit(place, coverage)`.
    template <class Visit>
    void for_each_covered(const Tile& tile, Visit visit) const {
        const PixelSpan columns(disc_.x, reach(), tile.left, tile.right);
        const PixelSpan rows(disc_.y, reach(), tile.top, tile.bottom);
        const auto shares = [&](const PixelSpan& span, double centre, float total) {
            return std::bit_cast<std::array<float, 8>>(
                std::array{shares_from(span.begin, centre, total),
                           span.end - span.begin > 4 ? shares_from(span.begin + 4, centre, total) : Float4{}});
        };
        const auto across = shares(columns, disc_.x, area());
        const auto down = shares(rows, disc_.y, 1);
        for (int y = rows.begin; y < rows.end; ++y) {
            for (int x = columns.begin; x < columns.end; ++x)
                visit(tile.place_of(x, y), across[x - columns.begin] * down[y - rows.begin]);
        }
    }

    bool fits_patch() const { return reach() <= 2; }
    Patch patch(const Tile& tile) const {
        const int x = PixelSpan::first_from(disc_.x - reach(), tile.left, tile.left + Tile::side - 4);
        const int y = PixelSpan::first_from(disc_.y - reach(), tile.top, tile.top + Tile::side - 4);
        const Float8 offsets = joined(offsets_from(x, disc_.x), offsets_from(y, disc_.y));
        return {tile.place_of(x, y), shares_at(offsets, joined(splat(area()), splat(1)))};
    }

private:
    double reach() const { return half_width_ + filter_radius; }
    float area() const { return static_cast<float>(pi * square(disc_.radius)); }
    static Float4 offsets_from(int pixel, double centre) {
        return Float4{0, 1, 2, 3} + static_cast<float>(pixel + 0.5 - centre);
    }
    template <class Floats>
    Floats shares_at(Floats offsets, Floats total) const {
        const auto half = static_cast<float>(half_width_);
        return (tent_below(offsets + half) - tent_below(offsets - half)) * (total / (2 * half));
    }
    Float4 shares_from(int pixel, double centre, float total) const {
        return shares_at(offsets_from(pixel, centre), splat(total));
    }

    Disc disc_;
    double half_width_;
};

/// Gathers what one sprite leaves in a tile, so that it can be blended once.
template <class Value>
class Footprint {
public:
    Footprint() { spans_.fill({Tile::side, 0}); }

    /// A row's values, of which those from `begin` to `end` are about to change.
    Value* open(int row, int begin, int end) {
        spans_[row] = {lesser(spans_[row].begin, begin), greater(spans_[row].end, end)};
        rows_ = {lesser(rows_.begin, row), greater(rows_.end, row + 1)};
        return &values_[static_cast<std::size_t>(row) * Tile::side];
    }

    /// Calls `visit(place, value)` for all that has changed, and empties it.
    template <class Visit>
    void drain(Visit visit) {
        for (int row = rows_.begin; row < rows_.end; ++row) {
            for (int place = row * Tile::side + spans_[row].begin; place < row * Tile::side + spans_[row].end; ++place)
                visit(static_cast<std::size_t>(place), std::exchange(values_[place], Value{}));
            spans_[row] = {Tile::side, 0};
        }
        rows_ = {Tile::side, 0};
    }

private:
    struct Span {
        int begin, end;
    };

    std::array<Value, Tile::area> values_{};
    std::array<Span, Tile::side> spans_{};
    Span rows_{Tile::side, 0};
};

/// Adds `weight` × a disc's coverage, through a tent filter. At any size and blur the coverage sums
/// to the disc's area and keeps its centre, so that small points neither flicker nor jitter.
void stamp_disc(const Tile& tile, const Disc& disc, float weight, Footprint<float>& coverage);

}  // namespace mote
