#include "render/shadows/deep_map.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "render/film/tile_bins.hpp"

namespace mote {
namespace {

/// Clear nodes around the bounds, and at the far end room for the offset below.
constexpr Vec3i margin_before{2, 2, 1};
constexpr Vec3i margin_after{3, 3, 5};

/// A particle's shadow starts this many nodes behind it, so that it never falls on itself.
constexpr int self_offset = 2;

/// −ln(1 − covered), for independent layers.
float optical_depth(double covered) {
    return static_cast<float>(covered < 0.02 ? covered * (1 + covered / 2)
                                             : -portable::log(greater(1 - covered, 1e-6)));
}

}  // namespace

DeepMap::DeepMap(const Stage& stage, const LightView& view, const Bounds& bounds, const Vec3i& cells)
    : view_(view),
      size_(cells + margin_before + margin_after),
      cells_per_unit_(cells.as<double>() / bounds.size()),
      corner_(bounds.low - margin_before.as<double>() / cells_per_unit_),
      nodes_(column_of(0, size_.y)) {
    const auto rows = static_cast<std::size_t>(size_.y);
    parallel_for(
        rows, [&](std::size_t y) { std::fill_n(&nodes_[column_of(0, static_cast<int>(y))], column_of(0, 1), 0.0F); });
    for (const SpriteSet& sprites : stage.sprites) {
        if (sprites.style->lit) add_sprites(stage.frame, sprites);
    }
    parallel_for(rows, [&](std::size_t y) {
        for (int x = 0; x < size_.x; ++x) finish_column(stage.media, x, static_cast<int>(y));
    });
}

DeepMap::Blot DeepMap::blot_of(const Frame& frame, const SpriteSet& sprites, std::size_t particle) const {
    const Vec3 seen = view_.project(frame.position[particle].as<double>());
    double radius = frame.radius[particle];
    if (view_.is_perspective) {
        if (seen.z <= radius) return {};
        const double slant = std::sqrt(1 + square(seen.x) + square(seen.y));
        radius *= std::sqrt(slant) / seen.z;
    }
    return {(seen - corner_) * cells_per_unit_, radius * cells_per_unit_.x, radius * cells_per_unit_.y,
            lesser(frame.opacity[particle] * sprites.shadow_opacity, 1.0)};
}

void DeepMap::add_sprites(const Frame& frame, const SpriteSet& sprites) {
    const TileBins bins(size_.x, size_.y, frame.count, [&](std::size_t particle) {
        const Blot blot = frame.is_from(*sprites.emitters, particle) ? blot_of(frame, sprites, particle) : Blot{};
        if (!(blot.opacity > 0) || blot.centre.z > size_.z - self_offset - 2) return TileBins::Cover{};
        return TileBins::Cover::of(Bounds::around(blot.centre, {blot.radius_x + 1, blot.radius_y + 1, 0}), size_.x,
                                   size_.y);
    });
    parallel_for(Tile::count(size_.x, size_.y), [&](std::size_t index) {
        const Tile tile(size_.x, size_.y, index);
        for_each_prefetched(bins.of(index), {&frame.position}, {&frame.radius, &frame.opacity},
                            [&](std::uint32_t particle) { add_blot(blot_of(frame, sprites, particle), tile); });
    });
}

void DeepMap::add_blot(const Blot& blot, const Tile& tile) {
    const double along = greater(blot.centre.z, 0.0);
    const auto slice = static_cast<std::size_t>(along) + self_offset;
    const auto later = static_cast<float>(along - std::floor(along));
    const double mean = std::sqrt(blot.radius_x * blot.radius_y);
    const bool is_small = mean < 0.55;                                            // Its area can still go to one cell.
    const double edge = is_small ? 0 : 0.5 + std::sqrt(square(mean) - 1.0 / 12);  // Softened, it keeps its area.
    const Vec3 reach = is_small ? Vec3::all(1) : Vec3{blot.radius_x + 1, blot.radius_y + 1, 0};
    const Vec3i low = max(blot.centre - reach + Vec3::all(1), Vec3i{tile.left, tile.top, 0}.as<double>()).as<int>();
    const Vec3i high =
        min(blot.centre + reach + Vec3::all(1), Vec3i{tile.right, tile.bottom, 0}.as<double>()).as<int>();
    for (int y = low.y; y < high.y; ++y) {
        for (int x = low.x; x < high.x; ++x) {
            const Vec3 offset = abs(Vec3i{x, y, 0}.as<double>() - blot.centre);
            const double covered = is_small ? pi * blot.radius_x * blot.radius_y * (1 - offset.x) * (1 - offset.y)
                                            : lesser(edge - mean * std::sqrt(square(offset.x / blot.radius_x) +
                                                                             square(offset.y / blot.radius_y)),
                                                     1.0);
            if (covered <= 0) continue;
            const float depth = optical_depth(covered * blot.opacity);
            nodes_[column_of(x, y) + slice] += depth * (1 - later);
            nodes_[column_of(x, y) + slice + 1] += depth * later;
        }
    }
}

void DeepMap::finish_column(std::span<const Medium> media, int x, int y) {
    const std::span<float> column(&nodes_[column_of(x, y)], static_cast<std::size_t>(size_.z));
    const auto point_at = [&](double z) {
        return view_.unproject(corner_ + Vec3{1.0 * x, 1.0 * y, z} / cells_per_unit_);
    };
    const Vec3 step = point_at(1) - point_at(0);
    for (const Medium& medium : media) {
        const auto scale = static_cast<float>(medium.optics.extinction * length(step));
        // Each node takes the stretch that leads up to it; in perspective, the first may lie behind the light.
        for (MediumCursor cursor(medium, point_at(1.5), step); cursor.next() < size_.z - 2 && scale > 0;) {
            float& node = column[static_cast<std::size_t>(cursor.next()) + 2];
            node += scale * cursor.take()[3];
        }
    }
    float clear = 1;
    for (float& node : column) {
        if (node > 0 && clear > 1e-12F)
            clear *= node < 0.3F ? 1 / (1 + node * (1 + node * (0.5F + node / 6)))
                                 : static_cast<float>(portable::exp(-lesser(node, 30.0F)));
        node = clear;
    }
}

}  // namespace mote
