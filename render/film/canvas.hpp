#pragma once

#include <cstring>

#include "render/film/blend.hpp"
#include "render/film/deep_tile.hpp"

namespace mote {

/// Composites a tile from back to front. Each pixel holds the mean of those of its samples that
/// see as far as the depth reached; the others join it as their solids are passed.
class Canvas {
public:
    void begin(const DeepTile& deep, Float4 background, std::size_t planes);

    /// Depths must not rise from one call to the next.
    void blend(std::size_t pixel, Blend mode, Float4 source, float depth, Plane plane) {
        if (depth < pending_[pixel]) catch_up(pixel, depth);
        if (planes_ > 1) return blend_planes(pixel, mode, source, plane);
        colors_[pixel] = blended(mode, source, colors_[pixel]);
    }

    /// The same for 16 pixels without a branch. Returns false, with nothing done, if one of them needs more care.
    /// For use inside a kernel.
    template <Blend Mode>
    bool try_to_blend(const Patch& patch, Float4 source, float depth) {
        static_assert(Mode == Blend::add || Mode == Blend::over);
        if (planes_ > 1) return false;
        Float4 pending{};
        for (std::size_t row = 0; row < 4 && !deep_->is_empty(); ++row) {
            const float* const first = &pending_[patch.place + row * Tile::side];
            pending = max(pending, Float4{first[0], first[1], first[2], first[3]});
        }
        if (depth < greater(greater(pending[0], pending[1]), greater(pending[2], pending[3]))) return false;
        Float4* const colors = &colors_[patch.place];
        const Float8 sources = joined(source, source);
        const auto blend_two = [&](Float4* first, Float8 coverage) {
            const Float8 covered = sources * coverage;
            Float8 both;
            std::memcpy(&both, first, sizeof both);
            both = Mode == Blend::add
                       ? both + covered * Float8{1, 1, 1, 0, 1, 1, 1, 0}
                       : covered + both * (1 - __builtin_shufflevector(covered, covered, 3, 3, 3, 3, 7, 7, 7, 7));
            std::memcpy(first, &both, sizeof both);
        };
        const Float8 left = __builtin_shufflevector(patch.shares, patch.shares, 0, 0, 0, 0, 1, 1, 1, 1);
        const Float8 right = __builtin_shufflevector(patch.shares, patch.shares, 2, 2, 2, 2, 3, 3, 3, 3);
        const Float8 rows = __builtin_shufflevector(patch.shares, patch.shares, 4, 5, 6, 7, 4, 5, 6, 7);
        const auto blend_row = [&](int row, Float8 share) {
            blend_two(colors + row * std::ptrdiff_t{Tile::side}, left * share);
            blend_two(colors + row * std::ptrdiff_t{Tile::side} + 2, right * share);
        };
        blend_row(0, __builtin_shufflevector(rows, rows, 0, 0, 0, 0, 4, 4, 4, 4));
        blend_row(1, __builtin_shufflevector(rows, rows, 1, 1, 1, 1, 5, 5, 5, 5));
        blend_row(2, __builtin_shufflevector(rows, rows, 2, 2, 2, 2, 6, 6, 6, 6));
        blend_row(3, __builtin_shufflevector(rows, rows, 3, 3, 3, 3, 7, 7, 7, 7));
        return true;
    }

    /// Lays on all that is nearer than the last sprite. Returns the planes, one after the other.
    const std::vector<Float4>& finish();

private:
    struct Progress {
        std::uint32_t solid, slab;  // Those before these are still to come.
        float weight;               // Of the samples that have joined.
        float slab_left;            // The share of the last of those slabs that is.
    };

    Float4& at(Plane plane, std::size_t pixel) { return colors_[plane * Tile::area + pixel]; }
    void catch_up(std::size_t pixel, float depth);
    void lay_slabs(std::size_t pixel, float depth);
    void join(std::size_t pixel, const DeepTile::Solid& solid);
    void blend_planes(std::size_t pixel, Blend mode, Float4 source, Plane plane);

    const DeepTile* deep_ = nullptr;
    std::size_t planes_ = 1;
    std::vector<Float4> colors_;
    std::array<float, Tile::area> pending_{};  // The depth at which each pixel has something to catch up with.
    std::array<Progress, Tile::area> progress_{};
};

}  // namespace mote
