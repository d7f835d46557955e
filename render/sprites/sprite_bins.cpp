#include "render/sprites/sprite_bins.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "render/sprites/covers.hpp"

namespace mote {
namespace {

constexpr int most_pieces = 16;

/// A stable radix sort by falling depth, which is above 0.
void sort_by_depth(std::vector<Fragment>& fragments) {
    thread_local std::vector<std::uint64_t> keys;
    thread_local std::vector<std::uint64_t> spare;
    thread_local std::vector<Fragment> sorted;
    keys.clear();
    for (const Fragment& fragment : fragments)
        keys.push_back(std::uint64_t{~std::bit_cast<std::uint32_t>(fragment.depth)} << 32U | keys.size());
    if (keys.size() < 200) {
        std::ranges::sort(keys);
    } else {
        spare.resize(keys.size());
        for (unsigned shift = 32; shift < 64; shift += 8) {
            std::array<std::uint32_t, 256> starts{};
            for (const std::uint64_t key : keys) ++starts[key >> shift & 255U];
            if (starts[keys[0] >> shift & 255U] == keys.size()) continue;
            std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
            for (const std::uint64_t key : keys) spare[starts[key >> shift & 255U]++] = key;
            std::swap(keys, spare);
        }
    }
    sorted.clear();
    for (const std::uint64_t key : keys) sorted.push_back(fragments[static_cast<std::uint32_t>(key)]);
    std::swap(fragments, sorted);
}

}  // namespace

SpriteBins::SpriteBins(const Stage& stage)
    : stage_(stage),
      needs_order_(
          !stage.props.empty() || !stage.media.empty() ||
          std::ranges::any_of(stage.sprites, [](const SpriteSet& set) { return set.style->blend != Blend::add; })) {
    const View& view = stage.exposure.centre();
    std::atomic<int> most_passes = 1;
    for (const SpriteSet& set : stage.sprites) {
        bins_.emplace_back(view.width, view.height, stage.frame.count,
                           [&](std::size_t first, std::span<TileBins::Cover> covers) {
                               const int passes = find_covers(stage, set, first, covers);
                               for (int most = most_passes; most < passes;)
                                   most_passes.compare_exchange_weak(most, passes);
                           });
    }
    passes_ = lesser<int>(most_passes, stage.settings.samples);
}

void SpriteBins::add_fragments(std::size_t set, std::uint32_t particle, std::vector<Fragment>& fragments) const {
    const Sprite sprite(stage_, stage_.sprites[set], particle);
    const Way way = sprite.way();
    const double travel = way.travel();
    Disc centre = way.centre();
    if (centre.depth < near_distance)
        centre = {0, 0, 1e6, near_distance};  // It is seen at some other time in the shutter.
    const Vec3f place = Vec3{centre.x, centre.y, centre.radius}.as<float>();
    Fragment fragment{sprite.source(),
                      place.x,
                      place.y,
                      place.z,
                      static_cast<float>(centre.confusion),
                      0,
                      particle,
                      static_cast<std::uint16_t>(set),
                      0,
                      0,
                      passes_ > 1 && sprite.passes_wanted(centre, travel) > 1};
    const bool meets_props = !stage_.props.empty();
    const Billboards* const billboards = stage_.sprites[set].billboards;
    const double lean =
        meets_props && billboards != nullptr && billboards->lean_at(stage_.frame.time) ? sprite.quad().lean : 0;
    if (lean > 0) fragment.bands = static_cast<std::uint8_t>(lesser<double>(1 + centre.radius / 4, most_pieces));
    const auto add = [&](double depth) {
        for (fragment.band = 0; fragment.band < fragment.bands; ++fragment.band) {
            fragment.depth =
                static_cast<float>(greater(depth + lean * (2.0 * fragment.band / fragment.bands - 1), near_distance));
            fragments.push_back(fragment);
        }
    };
    if (travel < least_travel) return add(centre.depth);

    // Among props, a streak that runs in depth is cut up, so that each piece is hidden only by what is before it.
    const double tolerance = sprite.reach() + 4 * centre.depth / stage_.exposure.centre().focal;
    const double run =
        meets_props && !fragment.takes_passes ? std::abs(way.depth_at(1) - way.depth_at(0)) / tolerance : 0;
    fragment.pieces = static_cast<std::uint8_t>(lesser<double>(1 + run, most_pieces));
    if (run == 0) return add(centre.depth);
    for (; fragment.piece < fragment.pieces; ++fragment.piece) {
        const Interval piece = Interval{}.part(fragment.piece, fragment.pieces);
        add(lesser(way.depth_at(piece.from), way.depth_at(piece.to)));
    }
}

[[gnu::flatten]] void SpriteBins::gather(const Tile& tile, std::vector<Fragment>& fragments) const {
    fragments.clear();
    for (std::size_t set = 0; set < bins_.size(); ++set) {
        for_each_prefetched(stage_, bins_[set].of(tile.index), &stage_.sprites[set],
                            [&](std::uint32_t particle) { add_fragments(set, particle, fragments); });
    }
    if (needs_order_) sort_by_depth(fragments);
}

/// A disc marks the pixels that it covers, and the one under its centre; a billboard, those where
/// its texture is at least a quarter opaque.
void SpriteBins::mark(const Tile& tile, DataLayers& layers) const {
    const View& view = stage_.exposure.centre();
    const auto texels = std::make_unique<Footprint<Float4>>();
    for (std::size_t set = 0; set < bins_.size(); ++set) {
        for (const std::uint32_t particle : bins_[set].of(tile.index)) {
            const Sprite sprite(stage_, stage_.sprites[set], particle);
            Disc disc = sprite.way().centre();
            if (disc.depth < near_distance) continue;
            disc.confusion = 0;
            const DataLayers::Seen seen{static_cast<float>(disc.depth),
                                        stage_.exposure.motion_of(sprite.position(), sprite.velocity()),
                                        -view.forward.as<float>()};
            if (stage_.sprites[set].billboards != nullptr && disc.radius > 1) {
                if (const Quad quad = sprite.quad(); quad.area() > 1e-9) stamp_quad(tile, quad, disc, 1, *texels);
                texels->drain([&](std::size_t place, Float4 texel) {
                    if (texel[3] >= 0.25F) layers.offer(tile.pixel_at(place).x, tile.pixel_at(place).y, seen);
                });
                continue;
            }
            const PixelSpan columns(disc.x, greater(disc.radius, 0.5), tile.left, tile.right);
            const PixelSpan rows(disc.y, greater(disc.radius, 0.5), tile.top, tile.bottom);
            for_each_cell({columns.begin, rows.begin, 0}, {columns.end - 1, rows.end - 1, 0}, [&](const Vec3i& pixel) {
                const Vec3 offset = abs(Vec3{pixel.x + 0.5 - disc.x, pixel.y + 0.5 - disc.y, 0});
                if (max_component(offset) <= 0.5 || length(offset) <= disc.radius) layers.offer(pixel.x, pixel.y, seen);
            });
        }
    }
}

}  // namespace mote
