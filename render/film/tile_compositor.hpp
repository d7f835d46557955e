#pragma once

#include "render/film/blend_mode.hpp"
#include "render/film/deep_tile.hpp"
#include "render/film/tile_recorder.hpp"

namespace mote {

/// Composites sprites with a DeepTile from back to front (the painter's algorithm). Each pixel holds the mean of those
/// of its camera rays that reach the current depth; the other rays join the mean as their surface samples are passed.
class TileCompositor {
public:
    /// `backdrop` has a colour for each pixel of the tile. `recorder` may be null; otherwise it is told of each step.
    void begin(const DeepTile& deep, std::span<const Float4> backdrop, std::size_t layer_count, TileRecorder* recorder);

    /// Names the object that the next sprites belong to, for the recorder.
    void set_sprite_object(ObjectIndex object) { sprite_object_ = object; }

    /// Blends premultiplied `source` onto a pixel. Depths must not rise from one call to the next.
    void blend(std::size_t pixel, BlendMode mode, Float4 source, float depth, LayerIndex layer) {
        if (depth < pending_depths_[pixel]) composite_to_depth(pixel, depth);
        if (!is_plain_) return blend_layers(pixel, mode, source, depth, layer);
        colors_[pixel] = apply_blend(mode, source, colors_[pixel]);
    }

    /// Blends 16 pixels at once, inside a SIMD kernel. Returns false, with nothing done, if there are several layers or
    /// if one of the pixels has deep samples to composite first.
    template <BlendMode Mode>
    bool try_blend_block(const PixelBlock& pixel_block, Float4 source, float depth) {
        static_assert(Mode == BlendMode::add || Mode == BlendMode::over);
        if (!is_plain_) return false;
        Float4 pending{};
        for (std::size_t row = 0; row < 4 && !deep_->is_empty(); ++row) {
            const float* const first = &pending_depths_[pixel_block.pixel_index + row * Tile::side];
            pending = max(pending, Float4{first[0], first[1], first[2], first[3]});
        }
        if (depth < max(max(pending[0], pending[1]), max(pending[2], pending[3]))) return false;
        Float4* const colors = &colors_[pixel_block.pixel_index];
        const Float8 sources = concat(source, source);
        const auto blend_two = [&](Float4* first, Float8 coverage) {
            const Float8 covered = sources * coverage;
            auto both = load_packet<Float8>(first);
            both = Mode == BlendMode::add
                       ? both + covered * Float8{1, 1, 1, 0, 1, 1, 1, 0}
                       : covered + both * (1 - __builtin_shufflevector(covered, covered, 3, 3, 3, 3, 7, 7, 7, 7));
            store_packet(first, both);
        };
        const Float8 left =
            __builtin_shufflevector(pixel_block.coverages, pixel_block.coverages, 0, 0, 0, 0, 1, 1, 1, 1);
        const Float8 right =
            __builtin_shufflevector(pixel_block.coverages, pixel_block.coverages, 2, 2, 2, 2, 3, 3, 3, 3);
        const Float8 rows =
            __builtin_shufflevector(pixel_block.coverages, pixel_block.coverages, 4, 5, 6, 7, 4, 5, 6, 7);
        const auto blend_row = [&](int row, Float8 fraction) {
            blend_two(colors + row * std::ptrdiff_t{Tile::side}, left * fraction);
            blend_two(colors + row * std::ptrdiff_t{Tile::side} + 2, right * fraction);
        };
        blend_row(0, __builtin_shufflevector(rows, rows, 0, 0, 0, 0, 4, 4, 4, 4));
        blend_row(1, __builtin_shufflevector(rows, rows, 1, 1, 1, 1, 5, 5, 5, 5));
        blend_row(2, __builtin_shufflevector(rows, rows, 2, 2, 2, 2, 6, 6, 6, 6));
        blend_row(3, __builtin_shufflevector(rows, rows, 3, 3, 3, 3, 7, 7, 7, 7));
        return true;
    }

    /// Composites all that is nearer than the last sprite. Returns the layers' pixels, one layer after another.
    const std::vector<Float4>& finish();

private:
    /// How far the compositing of one pixel's deep samples has come.
    struct PixelCursor {
        std::uint32_t surface, volume;  // The samples before these indices are not yet composited.
        float weight;                   // The total weight of the surface samples merged so far.
        float volume_remaining;         // The fraction of the farthest pending volume sample that is left.
    };

    Float4& at(LayerIndex layer, std::size_t pixel) { return colors_[layer * Tile::area + pixel]; }
    void composite_to_depth(std::size_t pixel, float depth);
    void composite_volume_samples(std::size_t pixel, float depth);
    void merge_surface_sample(std::size_t pixel, const DeepTile::SurfaceSample& surface);
    void blend_layers(std::size_t pixel, BlendMode mode, Float4 source, float depth, LayerIndex layer);

    const DeepTile* deep_ = nullptr;
    std::size_t layer_count_ = 1;
    TileRecorder* recorder_ = nullptr;
    ObjectIndex sprite_object_ = no_object;
    bool is_plain_ = true;  // True if there is one layer and no recorder.
    std::vector<Float4> colors_;
    std::array<float, Tile::area> pending_depths_{};  // Each pixel's farthest depth that is not yet composited.
    std::array<PixelCursor, Tile::area> cursors_{};
};

}  // namespace mote
