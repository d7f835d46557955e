#include "render/shadows/deep_map.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/kernel.hpp"
#include "core/parallel.hpp"
#include "core/sparse_grid.hpp"
#include "render/film/tile_bins.hpp"

namespace mote {
namespace {

/// Clear nodes around the bounds, and at the far end room for the offset below.
constexpr Vec3i margin_before{2, 2, 1};
constexpr Vec3i margin_after{3, 3, 5};

/// A particle's shadow starts this many nodes behind it, so that it never falls on itself.
constexpr int self_offset = 2;

/// Under this radius, in cells, all of a disc's area can go to one cell.
constexpr double small_radius = 0.55;

/// −ln(1 − covered), for independent layers.
float optical_depth(double covered) {
    return static_cast<float>(covered < 0.02 ? covered * (1 + covered / 2)
                                             : -portable::log(greater(1 - covered, 1e-6)));
}

/// What is left of `clear` behind an optical depth.
float attenuated(float clear, float depth) {
    if (!(depth > 0 && clear > 1e-12F)) return clear;
    return clear * (depth < 0.3F ? 1 / (1 + depth * (1 + depth * (0.5F + depth / 6)))
                                 : static_cast<float>(portable::exp(-lesser(depth, 30.0F))));
}

/// A brick's voxels as a light sees them.
struct SeenBrick {
    Vec3f first;  // Its depth counts from the map's corner, since a lamp may be too far away for a float.
    std::array<Vec3f, 3> steps;
    bool is_perspective;
    Vec3f corner, cells_per_unit;  // Of the map, as is the size.
    Vec3i size;
};

MOTE_KERNEL void look_up_brick(const SeenBrick& brick, const float* nodes, BrickShares& shares) {
    const Vec3x8 along_row = broadcast(brick.steps[2]) * lane_numbers();
    const Vec3x8 last = broadcast((brick.size - Vec3i::all(1)).as<float>());
    const auto next_x = static_cast<std::size_t>(brick.size.z);
    const std::size_t next_y = next_x * brick.size.x;
    for (std::size_t row = 0; row < 64; ++row) {
        const Vec3f voxel = SparseGrid::voxel_of(8 * row).as<float>();
        Vec3x8 seen = broadcast(brick.first + brick.steps[0] * voxel.x + brick.steps[1] * voxel.y) + along_row;
        if (brick.is_perspective) {
            const Float8 scale = 1 / max(seen.z + brick.corner.z, broadcast(1e-12F));
            seen = {seen.x * scale, seen.y * scale, seen.z};
        }
        const Vec3x8 place =
            (seen - broadcast(Vec3f{brick.corner.x, brick.corner.y, 0})) * broadcast(brick.cells_per_unit);
        const Int8 is_inside = (min(place.x, min(place.y, place.z)) > 0) & (place.x < last.x) & (place.y < last.y);
        struct Cell {
            Int8 low;
            Float8 share;
        };
        const auto cell_of = [&](Float8 coordinate) {
            const Float8 within = is_inside ? coordinate : Float8{};
            const Int8 low = __builtin_convertvector(within, Int8);
            return Cell{low, within - __builtin_convertvector(low, Float8)};
        };
        const Cell x = cell_of(place.x);
        const Cell y = cell_of(place.y);
        const Cell z = cell_of(min(place.z, last.z - 0.001F));
        Float8 clear{};
        for (int lane = 0; lane < 8; ++lane) {
            const float* const node = nodes + y.low[lane] * next_y + x.low[lane] * next_x + z.low[lane];
            const auto corners = [&](const float* own) { return Float4{own[0], own[1], own[next_x], own[next_x + 1]}; };
            const Float4 four = mix(corners(node), corners(node + next_y), y.share[lane]);
            const Float4 two = mix(four, __builtin_shufflevector(four, four, 2, 3, 0, 1), x.share[lane]);
            clear[lane] = mix(two[0], two[1], z.share[lane]);
        }
        clear = is_inside ? clear : broadcast(1.0F);
        std::memcpy(&shares[8 * row], &clear, sizeof clear);
    }
}

}  // namespace

DeepMap::DeepMap(const Stage& stage, const LightView& view, const Bounds& bounds, const Vec3i& cells)
    : view_(view),
      size_(cells + margin_before + margin_after),
      cells_per_unit_(cells.as<double>() / bounds.size()),
      corner_(bounds.low - margin_before.as<double>() / cells_per_unit_),
      sparse_changes_(count_changes(stage)) {}

double DeepMap::bytes() const {
    return sparse_changes_ ? *sparse_changes_ * sizeof(Change)
                           : static_cast<double>(column_of(0, size_.y)) * sizeof(float);
}

void DeepMap::build(const Stage& stage) {
    const auto rows = static_cast<std::size_t>(size_.y);
    if (sparse_changes_) {
        tiles_.resize(Tile::count(size_.x, size_.y));
    } else {
        nodes_.resize(column_of(0, size_.y));
        parallel_for(rows, [&](std::size_t y) {
            std::fill_n(&nodes_[column_of(0, static_cast<int>(y))], column_of(0, 1), 0.0F);
        });
    }
    for (const SpriteSet& sprites : stage.sprites) {
        if (sprites.style->lit) add_sprites(stage, sprites);
    }
    if (sparse_changes_) return parallel_for(tiles_.size(), [&](std::size_t i) { finish_sparse_tile(tiles_[i]); });
    parallel_for(rows, [&](std::size_t y) {
        for (int x = 0; x < size_.x; ++x) finish_column(stage.media, x, static_cast<int>(y));
    });
}

void DeepMap::at_voxels(const Pose& placement, BrickShares& shares) const {
    const auto seen = [&](const Vec3& offset) { return view_.pose.turn_back(offset).as<float>(); };
    look_up_brick({seen(placement.position - view_.pose.position - view_.pose.z_axis * corner_.z),
                   {seen(placement.x_axis * placement.scale.x), seen(placement.y_axis * placement.scale.y),
                    seen(placement.z_axis * placement.scale.z)},
                   view_.is_perspective,
                   corner_.as<float>(),
                   cells_per_unit_.as<float>(),
                   size_},
                  nodes_.data(), shares);
}

[[gnu::always_inline]] inline DeepMap::Blot DeepMap::blot_of(const Stage& stage, const SpriteSet& sprites,
                                                             std::size_t particle) const {
    const Vec3 position = stage.frame.position[particle].as<double>();
    const Vec3 seen = view_.project(position);
    double radius = stage.radius[particle];
    if (view_.is_perspective) {
        if (seen.z <= radius) return {};
        const double slant = std::sqrt(1 + square(seen.x) + square(seen.y));
        radius *= std::sqrt(slant) / seen.z;
    }
    // By a short way, since the whole may pass a light.
    const Vec3 travel = stage.exposure.half_shutter() > 0
                            ? (view_.project(position + stage.half_travel(particle) / 1024) - seen) * 1024
                            : Vec3{};
    return {(seen - corner_) * cells_per_unit_, radius * cells_per_unit_.x, radius * cells_per_unit_.y,
            lesser(stage.opacity[particle] * sprites.shadow_opacity, 1.0), travel * cells_per_unit_ * Vec3{1, 1, 0}};
}

std::optional<double> DeepMap::count_changes(const Stage& stage) const {
    const auto stops_light = [](const Medium& medium) { return medium.optics.extinction > 0; };
    // Each blot changes two nodes in each of at least four columns.
    const auto nodes = static_cast<double>(column_of(0, size_.y));
    const double most = nodes / 8;
    if (std::ranges::any_of(stage.media, stops_light) || 8 * static_cast<double>(stage.frame.count) > most / 8 ||
        nodes >= 0x1p32)
        return std::nullopt;
    double changes = 0;
    for (const SpriteSet& sprites : stage.sprites) {
        for (std::size_t i = 0; sprites.style->lit && i < stage.frame.count && changes <= most; ++i) {
            const Blot blot = stage.frame.is_from(*sprites.emitters, i) ? blot_of(stage, sprites, i) : Blot{};
            const Vec3 seen = min(blot.bounds().high, size_.as<double>()) - max(blot.bounds().low, Vec3{});
            if (blot.opacity > 0 && seen.x > 0 && seen.y > 0) changes += 2 * seen.x * seen.y;
        }
    }
    return changes <= most ? std::optional(changes) : std::nullopt;
}

/// The depths are summed in the order in which they were added, as a dense map sums them.
void DeepMap::finish_sparse_tile(std::vector<Change>& changes) const {
    std::ranges::stable_sort(changes, {}, &Change::node);
    std::vector<Change> merged;
    for (const Change& change : changes) {
        if (merged.empty() || merged.back().node != change.node) merged.push_back({change.node, 0});
        merged.back().value += change.value;
    }
    for (std::size_t i = 0; i < merged.size(); ++i) {
        const bool is_first = i == 0 || merged[i].node / size_.z != merged[i - 1].node / size_.z;
        merged[i].value = attenuated(is_first ? 1 : merged[i - 1].value, merged[i].value);
    }
    changes = std::vector<Change>(merged.begin(), merged.end());
}

float DeepMap::sparse_at(const Vec3i& node, float share) const {
    const std::vector<Change>& changes = tiles_[node.y / Tile::side * Tile::count_along(size_.x) + node.x / Tile::side];
    const std::size_t column = column_of(node.x, node.y);
    const std::size_t own = column + static_cast<std::size_t>(node.z);
    const auto behind = std::ranges::upper_bound(changes, own, {}, &Change::node);
    const float here = behind != changes.begin() && std::prev(behind)->node >= column ? std::prev(behind)->value : 1;
    return mix(here, behind != changes.end() && behind->node == own + 1 ? behind->value : here, share);
}

void DeepMap::add_sprites(const Stage& stage, const SpriteSet& sprites) {
    const Frame& frame = stage.frame;
    const auto cover_of = [&](std::size_t particle) {
        const Blot blot = frame.is_from(*sprites.emitters, particle) ? blot_of(stage, sprites, particle) : Blot{};
        if (!(blot.opacity > 0) || blot.centre.z > size_.z - self_offset - 2) return TileBins::Cover{};
        return TileBins::Cover::of(blot.bounds(), size_.x, size_.y);
    };
    const TileBins bins(size_.x, size_.y, frame.count, [&](std::size_t first, std::span<TileBins::Cover> covers) {
        for (std::size_t i = 0; i < covers.size(); ++i) covers[i] = cover_of(first + i);
    });
    parallel_for(Tile::count(size_.x, size_.y), [&](std::size_t index) {
        const Tile tile(size_.x, size_.y, index);
        for_each_prefetched(stage, bins.of(index), nullptr, [&](std::uint32_t particle) {
            Blot blot = blot_of(stage, sprites, particle);
            if (blot.radius_x * blot.radius_y >= square(small_radius)) return add_blot(blot, tile);
            // A small one is stamped along its way.
            const int stamps = 1 + static_cast<int>(lesser(length(blot.travel), 63.0));
            const Vec3 step = std::exchange(blot.travel, {}) * (2.0 / stamps);
            blot.opacity /= stamps;
            blot.centre -= step * ((stamps - 1) / 2.0);
            for (int stamp = 0; stamp < stamps; ++stamp, blot.centre += step) add_blot(blot, tile);
        });
    });
}

double DeepMap::Blot::covers(const Vec3& offset) const {
    if (radius_x * radius_y < square(small_radius))
        return pi * radius_x * radius_y * greater(1 - std::abs(offset.x), 0.0) * greater(1 - std::abs(offset.y), 0.0);
    // Where it is round, with the radius `mean`.
    const double mean = std::sqrt(radius_x * radius_y);
    const Vec3 scale{mean / radius_x, mean / radius_y, 0};
    const Vec3 place = offset * scale;
    const double half_way = length(travel * scale);
    if (half_way < 0.5)
        return lesser(0.5 + std::sqrt(square(mean) - 1.0 / 12) - length(place), 1.0);  // Softened, it keeps its area.
    // The share of the time for which a chord of it lies over the place.
    const double along = dot(place, travel * scale) / half_way;
    const double half_chord = std::sqrt(greater(square(mean) - length_squared(place) + square(along), 0.0));
    return (lesser(along + half_chord, half_way) - greater(along - half_chord, -half_way)) / (2 * half_way);
}

void DeepMap::add_blot(const Blot& blot, const Tile& tile) {
    const double along = greater(blot.centre.z, 0.0);
    const auto slice = static_cast<std::size_t>(along) + self_offset;
    const auto later = static_cast<float>(along - std::floor(along));
    const Bounds bounds = blot.radius_x * blot.radius_y < square(small_radius)
                              ? Bounds::around(blot.centre, Vec3::all(1))
                              : blot.bounds();
    const auto in_tile = [&](const Vec3& place) {
        return min(max(place + Vec3::all(1), Vec3i{tile.left, tile.top, 0}.as<double>()),
                   Vec3i{tile.right, tile.bottom, 0}.as<double>())
            .as<int>();
    };
    const Vec3i low = in_tile(bounds.low);
    const Vec3i high = in_tile(bounds.high);
    for (int y = low.y; y < high.y; ++y) {
        for (int x = low.x; x < high.x; ++x) {
            const double covered = blot.covers(Vec3i{x, y, 0}.as<double>() - blot.centre);
            if (covered <= 0) continue;
            const float depth = optical_depth(covered * blot.opacity);
            const std::size_t node = column_of(x, y) + slice;
            if (sparse_changes_) {
                tiles_[tile.index].push_back({static_cast<std::uint32_t>(node), depth * (1 - later)});
                tiles_[tile.index].push_back({static_cast<std::uint32_t>(node + 1), depth * later});
            } else {
                nodes_[node] += depth * (1 - later);
                nodes_[node + 1] += depth * later;
            }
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
            const int first = cursor.next();
            MediumCursor::Run values;
            cursor.take(first, values);
            for (int i = 0; i < lesser(run_length, size_.z - 2 - first); ++i)
                column[first + i + 2] += scale * values[i][3];
        }
    }
    float clear = 1;
    for (float& node : column) node = clear = attenuated(clear, node);
}

}  // namespace mote
