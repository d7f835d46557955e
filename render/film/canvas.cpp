#include "render/film/canvas.hpp"

#include <algorithm>
#include <limits>

namespace mote {

void Canvas::begin(const DeepTile& deep, Float4 background, std::size_t planes) {
    deep_ = &deep;
    planes_ = planes;
    colors_.assign(planes * Tile::area, Float4{});
    std::fill_n(colors_.begin(), Tile::area, background);
    pending_.fill(deep.is_empty() ? 0.0F : std::numeric_limits<float>::max());
    for (std::size_t pixel = 0; pixel < Tile::area && !deep.is_empty(); ++pixel)
        progress_[pixel] = {deep.solid_ranges[pixel].end, deep.slab_ranges[pixel].end, 0, 1};
}

const std::vector<Float4>& Canvas::finish() {
    for (std::size_t pixel = 0; pixel < Tile::area && !deep_->is_empty(); ++pixel) catch_up(pixel, 0);
    return colors_;
}

void Canvas::catch_up(std::size_t pixel, float depth) {
    Progress& progress = progress_[pixel];
    const std::uint32_t first_solid = deep_->solid_ranges[pixel].begin;
    for (; progress.solid > first_solid && deep_->solids[progress.solid - 1].depth >= depth; --progress.solid) {
        lay_slabs(pixel, deep_->solids[progress.solid - 1].depth);
        join(pixel, deep_->solids[progress.solid - 1]);
    }
    lay_slabs(pixel, depth);
    pending_[pixel] =
        greater(progress.solid > first_solid ? deep_->solids[progress.solid - 1].depth : 0,
                progress.slab > deep_->slab_ranges[pixel].begin ? deep_->slabs[progress.slab - 1].far : 0);
}

/// What a slab sends to the camera is taken to come evenly from its depths.
void Canvas::lay_slabs(std::size_t pixel, float depth) {
    Progress& progress = progress_[pixel];
    const std::uint32_t first = deep_->slab_ranges[pixel].begin;
    while (progress.slab > first && deep_->slabs[progress.slab - 1].far > depth) {
        const DeepTile::Slab& last = deep_->slabs[progress.slab - 1];
        const float left = lesser(greater((depth - last.near) / (last.far - last.near), 0.0F), progress.slab_left);
        const float scale = (progress.slab_left - left) / greater(last.clear - left * last.alpha, 1e-6F);
        for (Plane plane = 0; plane < planes_; ++plane) at(plane, pixel) *= greater(1 - scale * last.alpha, 0.0F);
        std::uint32_t slab = progress.slab;
        for (; slab > first && deep_->slabs[slab - 1].near == last.near; --slab) {
            at(0, pixel) += deep_->slabs[slab - 1].color * scale;
            if (planes_ > 1) at(deep_->slabs[slab - 1].plane, pixel) += deep_->slabs[slab - 1].color * scale;
        }
        progress.slab_left = left > 0 ? left : 1;
        if (left > 0) return;
        progress.slab = slab;
    }
}

void Canvas::join(std::size_t pixel, const DeepTile::Solid& solid) {
    const float share = solid.weight / (progress_[pixel].weight += solid.weight);
    for (Plane plane = 0; plane < planes_; ++plane) {
        const Float4 own = plane == 0 || plane == solid.plane ? solid.color : Float4{};
        at(plane, pixel) = share == 1 ? own : mix(at(plane, pixel), own, share);
    }
}

/// A look's plane takes all of the change that is not the hiding of others, so the planes add up.
void Canvas::blend_planes(std::size_t pixel, Blend mode, Float4 source, Plane plane) {
    const Float4 before = at(0, pixel);
    at(0, pixel) = blended(mode, source, before);
    for (Plane other = 1; other < planes_ && hides(mode); ++other) at(other, pixel) *= 1 - source[3];
    at(plane, pixel) += hides(mode) || mode == Blend::add ? blended(mode, source, Float4{}) : at(0, pixel) - before;
}

}  // namespace mote
