#pragma once

#include <array>
#include <utility>

#include "core/math/portable_math.hpp"
#include "core/simd/float4.hpp"
#include "core/simd/float8.hpp"
#include "render/film/tile.hpp"

namespace mote {

/// A particle projected onto the image at one instant, in pixels.
struct ScreenDisc {
    double x, y, radius;
    double depth;
    double coc_radius = 0;  ///< The signed radius of the circle of confusion; see CameraView::coc_radius.

    /// Returns true if the disc, once filtered, cannot be told from a square.
    bool is_small() const { return square(radius) + square(coc_radius) <= square(1.5); }
};

/// How far beyond its radius a sharp, filtered disc reaches, in pixels.
inline constexpr double filter_radius = 1;

/// How far defocus blur extends a disc, as a multiple of the radius of its circle of confusion.
inline constexpr double coc_extent_scale = 1.25;

/// Returns the integral of the unit tent filter up to x.
template <class Floats>
Floats tent_cdf(Floats x) {
    x = min(max(x, Floats{} - 1), Floats{} + 1);
    return 0.5F + x * (1 - abs(x) * 0.5F);
}

/// Returns the half width of the tent whose variance is that of the pixel filter plus a disc of radius `blur`.
inline double filter_half_width(double blur) { return std::sqrt(1 + 1.5 * square(blur)); }

/// The pixels of a tile's rows or columns whose centres lie within `reach` of `centre`.
struct PixelSpan {
    int begin, end;

    PixelSpan(double centre, double reach, int low, int high)
        : begin(first_from(centre - reach, low, high)), end(first_from(centre + reach, low, high)) {}

    static int first_from(double edge, int low, int high) {
        return static_cast<int>(min<double>(max<double>(edge + 0.5, low), high));
    }
};

/// A small disc approximated by a square with the same total coverage and variance, so that its coverage is separable.
class SmallDisc {
public:
    explicit SmallDisc(const ScreenDisc& disc)
        : disc_(disc), half_width_(max(std::sqrt(0.75 * (square(disc.radius) + square(disc.coc_radius))), 0.01)) {}

    /// Calls `visit(pixel_index, coverage)` for each covered pixel of the tile.
    template <class Visit>
    void for_each_covered(const Tile& tile, Visit visit) const {
        const PixelSpan columns(disc_.x, reach(), tile.left, tile.right);
        const PixelSpan rows(disc_.y, reach(), tile.top, tile.bottom);
        const auto coverages = [&](const PixelSpan& span, double centre, float total) {
            return std::bit_cast<std::array<float, 8>>(
                std::array{coverages_from(span.begin, centre, total),
                           span.end - span.begin > 4 ? coverages_from(span.begin + 4, centre, total) : Float4{}});
        };
        const auto across = coverages(columns, disc_.x, area());
        const auto down = coverages(rows, disc_.y, 1);
        for (int y = rows.begin; y < rows.end; ++y) {
            for (int x = columns.begin; x < columns.end; ++x)
                visit(tile.index_of(x, y), across[x - columns.begin] * down[y - rows.begin]);
        }
    }

    bool fits_pixel_block() const { return reach() <= 2; }
    PixelBlock pixel_block(const Tile& tile) const {
        const int x = PixelSpan::first_from(disc_.x - reach(), tile.left, tile.left + Tile::side - 4);
        const int y = PixelSpan::first_from(disc_.y - reach(), tile.top, tile.top + Tile::side - 4);
        const Float8 offsets = concat(offsets_from(x, disc_.x), offsets_from(y, disc_.y));
        return {tile.index_of(x, y), coverages_at(offsets, concat(splat(area()), splat(1)))};
    }

private:
    double reach() const { return half_width_ + filter_radius; }
    float area() const { return static_cast<float>(pi * square(disc_.radius)); }
    static Float4 offsets_from(int pixel, double centre) {
        return Float4{0, 1, 2, 3} + static_cast<float>(pixel + 0.5 - centre);
    }
    template <class Floats>
    Floats coverages_at(Floats offsets, Floats total) const {
        const auto half = static_cast<float>(half_width_);
        return (tent_cdf(offsets + half) - tent_cdf(offsets - half)) * (total / (2 * half));
    }
    Float4 coverages_from(int pixel, double centre, float total) const {
        return coverages_at(offsets_from(pixel, centre), splat(total));
    }

    ScreenDisc disc_;
    double half_width_;
};

/// Accumulates one sprite's splats in a tile, so that the sprite can be blended once.
template <class Value>
class SplatBuffer {
public:
    SplatBuffer() { spans_.fill({Tile::side, 0}); }

    /// Returns a row's values, and marks those from `begin` to `end` as changed.
    Value* touch_row(int row, int begin, int end) {
        spans_[row] = {min(spans_[row].begin, begin), max(spans_[row].end, end)};
        rows_ = {min(rows_.begin, row), max(rows_.end, row + 1)};
        return &values_[static_cast<std::size_t>(row) * Tile::side];
    }

    /// Calls `visit(pixel_index, value)` for each changed pixel, and clears the buffer.
    template <class Visit>
    void drain(Visit visit) {
        for (int row = rows_.begin; row < rows_.end; ++row) {
            for (int pixel_index = row * Tile::side + spans_[row].begin;
                 pixel_index < row * Tile::side + spans_[row].end; ++pixel_index)
                visit(static_cast<std::size_t>(pixel_index), std::exchange(values_[pixel_index], Value{}));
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
void splat_disc(const Tile& tile, const ScreenDisc& disc, float weight, SplatBuffer<float>& coverage);

}  // namespace mote
