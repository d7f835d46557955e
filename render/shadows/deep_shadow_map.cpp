#include "render/shadows/deep_shadow_map.hpp"

#include <algorithm>
#include <utility>

#include "core/grids/sparse_grid.hpp"
#include "core/runtime/parallel.hpp"
#include "core/simd/kernel.hpp"
#include "render/film/tile_bins.hpp"

namespace mote {
namespace {

/// The map has this many empty nodes around its bounds, with room at the far end for `self_shadow_bias`.
constexpr Vec3i margin_before{2, 2, 1};
constexpr Vec3i margin_after{3, 3, 5};

/// A particle's shadow starts this many nodes behind it, so that it never falls on itself.
constexpr int self_shadow_bias = 2;

/// Under this radius, in cells, all of a disc's area can go to one cell.
constexpr double small_radius = 0.55;

/// Returns −ln(1 − covered), so that the depths of independent occluders add.
float optical_depth(double covered) {
    return static_cast<float>(covered < 0.02 ? covered * (1 + covered / 2) : -portable::log(max(1 - covered, 1e-6)));
}

/// Returns what is left of `transmittance` behind an optical depth.
float attenuated(float transmittance, float depth) {
    if (!(depth > 0 && transmittance > 1e-12F)) return transmittance;
    return transmittance * (depth < 0.3F ? 1 / (1 + depth * (1 + depth * (0.5F + depth / 6)))
                                         : static_cast<float>(portable::exp(-min(depth, 30.0F))));
}

/// A brick's voxel lattice in light space.
struct LightSpaceBrick {
    // The first voxel. Its depth counts from the map's corner, since a light may be too far away for a float.
    Vec3f first;
    std::array<Vec3f, 3> steps;
    bool is_perspective;
    Vec3f corner, cells_per_unit;  // These and `size` describe the shadow map.
    Vec3i size;
};

MOTE_KERNEL void look_up_brick(const LightSpaceBrick& brick, const float* nodes, BrickScalars& transmittances) {
    const Vec3x8 along_row = broadcast(brick.steps[2]) * lane_indices();
    const Vec3x8 last = broadcast((brick.size - Vec3i::all(1)).as<float>());
    const auto next_x = static_cast<std::size_t>(brick.size.z);
    const std::size_t next_y = next_x * brick.size.x;
    for (std::size_t row = 0; row < 64; ++row) {
        const Vec3f voxel = SparseGrid::voxel_of(8 * row).as<float>();
        Vec3x8 light_space = broadcast(brick.first + brick.steps[0] * voxel.x + brick.steps[1] * voxel.y) + along_row;
        if (brick.is_perspective) {
            const Float8 scale = 1 / max(light_space.z + brick.corner.z, broadcast(1e-12F));
            light_space = {light_space.x * scale, light_space.y * scale, light_space.z};
        }
        const Vec3x8 place =
            (light_space - broadcast(Vec3f{brick.corner.x, brick.corner.y, 0})) * broadcast(brick.cells_per_unit);
        const Int8 is_inside = (min(place.x, min(place.y, place.z)) > 0) & (place.x < last.x) & (place.y < last.y);
        struct Cell {
            Int8 low;
            Float8 fraction;
        };
        const auto cell_of = [&](Float8 coordinate) {
            const Float8 within = is_inside ? coordinate : Float8{};
            const Int8 low = __builtin_convertvector(within, Int8);
            return Cell{low, within - __builtin_convertvector(low, Float8)};
        };
        const Cell x = cell_of(place.x);
        const Cell y = cell_of(place.y);
        const Cell z = cell_of(min(place.z, last.z - 0.001F));
        Float8 transmittance{};
        for (int lane = 0; lane < 8; ++lane) {
            const float* const node = nodes + y.low[lane] * next_y + x.low[lane] * next_x + z.low[lane];
            const auto corners = [&](const float* own) { return Float4{own[0], own[1], own[next_x], own[next_x + 1]}; };
            const Float4 four = lerp(corners(node), corners(node + next_y), y.fraction[lane]);
            const Float4 two = lerp(four, __builtin_shufflevector(four, four, 2, 3, 0, 1), x.fraction[lane]);
            transmittance[lane] = lerp(two[0], two[1], z.fraction[lane]);
        }
        transmittance = is_inside ? transmittance : broadcast(1.0F);
        store_packet(&transmittances[8 * row], transmittance);
    }
}

}  // namespace

DeepShadowMap::DeepShadowMap(const RenderScene& scene, const LightView& view, const Bounds& bounds, const Vec3i& cells)
    : view_(view),
      size_(cells + margin_before + margin_after),
      cells_per_unit_(cells.as<double>() / bounds.size()),
      corner_(bounds.low - margin_before.as<double>() / cells_per_unit_),
      sparse_node_count_(estimate_sparse_nodes(scene)) {}

double DeepShadowMap::bytes() const {
    return sparse_node_count_ ? *sparse_node_count_ * sizeof(SparseNode)
                              : static_cast<double>(column_of(0, size_.y)) * sizeof(float);
}

void DeepShadowMap::build(const RenderScene& scene) {
    const auto rows = static_cast<std::size_t>(size_.y);
    if (sparse_node_count_) {
        tiles_.resize(Tile::count(size_.x, size_.y));
    } else {
        nodes_.resize(column_of(0, size_.y));
        parallel_for(rows, [&](std::size_t y) {
            std::fill_n(&nodes_[column_of(0, static_cast<int>(y))], column_of(0, 1), 0.0F);
        });
    }
    for (const SpriteSet& sprites : scene.sprites) {
        if (sprites.style->lit) add_sprites(scene, sprites);
    }
    if (sparse_node_count_) return parallel_for(tiles_.size(), [&](std::size_t i) { finish_sparse_tile(tiles_[i]); });
    parallel_for(rows, [&](std::size_t y) {
        for (int x = 0; x < size_.x; ++x) finish_column(scene.media, x, static_cast<int>(y));
    });
}

void DeepShadowMap::at_voxels(const Pose& placement, BrickScalars& transmittances) const {
    const auto light_space = [&](const Vec3& offset) { return view_.pose.inverse_rotate(offset).as<float>(); };
    look_up_brick(
        {light_space(placement.position - view_.pose.position - view_.pose.z_axis * corner_.z),
         {light_space(placement.x_axis * placement.scale.x), light_space(placement.y_axis * placement.scale.y),
          light_space(placement.z_axis * placement.scale.z)},
         view_.is_perspective,
         corner_.as<float>(),
         cells_per_unit_.as<float>(),
         size_},
        nodes_.data(), transmittances);
}

[[gnu::always_inline]] inline DeepShadowMap::ShadowSplat DeepShadowMap::splat_of(const RenderScene& scene,
                                                                                 const SpriteSet& sprites,
                                                                                 std::size_t particle) const {
    const auto [position, half_travel] = scene.streak_of(particle);
    const Vec3 light_space = view_.project(position);
    double radius = scene.radius[particle];
    if (view_.is_perspective) {
        if (light_space.z <= radius) return {};
        const double slant = std::sqrt(1 + square(light_space.x) + square(light_space.y));
        radius *= std::sqrt(slant) / light_space.z;
    }
    // The motion is extrapolated from a short step, since the whole path may pass the light.
    const Vec3 travel =
        scene.shutter.half_shutter() > 0 ? (view_.project(position + half_travel / 1024) - light_space) * 1024 : Vec3{};
    return {(light_space - corner_) * cells_per_unit_, radius * cells_per_unit_.x, radius * cells_per_unit_.y,
            scene.shadow_opacity(sprites, particle), travel * cells_per_unit_ * Vec3{1, 1, 0}};
}

std::optional<double> DeepShadowMap::estimate_sparse_nodes(const RenderScene& scene) const {
    const auto stops_light = [](const Medium& medium) { return medium.coefficients.extinction > 0; };
    // Each splat changes two nodes in each of at least four columns.
    const auto nodes = static_cast<double>(column_of(0, size_.y));
    const double most = nodes / 8;
    if (std::ranges::any_of(scene.media, stops_light) || 8 * static_cast<double>(scene.frame.count) > most / 8 ||
        nodes >= 0x1p32)
        return std::nullopt;
    double sparse_nodes = 0;
    for (const SpriteSet& sprites : scene.sprites) {
        for (std::size_t i = 0; sprites.style->lit && i < scene.frame.count && sparse_nodes <= most; ++i) {
            const ShadowSplat splat =
                scene.frame.is_from(*sprites.emitters, i) ? splat_of(scene, sprites, i) : ShadowSplat{};
            const Vec3 light_space = min(splat.bounds().high, size_.as<double>()) - max(splat.bounds().low, Vec3{});
            if (splat.opacity > 0 && light_space.x > 0 && light_space.y > 0)
                sparse_nodes += 2 * light_space.x * light_space.y;
        }
    }
    return sparse_nodes <= most ? std::optional(sparse_nodes) : std::nullopt;
}

/// Turns a tile's optical depths into transmittances. They are summed in the order in which they were added, as a dense
/// map sums them.
void DeepShadowMap::finish_sparse_tile(std::vector<SparseNode>& sparse_nodes) const {
    std::ranges::stable_sort(sparse_nodes, {}, &SparseNode::node);
    std::vector<SparseNode> merged;
    for (const SparseNode& sparse_node : sparse_nodes) {
        if (merged.empty() || merged.back().node != sparse_node.node) merged.push_back({sparse_node.node, 0});
        merged.back().value += sparse_node.value;
    }
    for (std::size_t i = 0; i < merged.size(); ++i) {
        const bool is_first = i == 0 || merged[i].node / size_.z != merged[i - 1].node / size_.z;
        merged[i].value = attenuated(is_first ? 1 : merged[i - 1].value, merged[i].value);
    }
    sparse_nodes = std::vector<SparseNode>(merged.begin(), merged.end());
}

float DeepShadowMap::sparse_at(const Vec3i& node, float fraction) const {
    const std::vector<SparseNode>& sparse_nodes =
        tiles_[node.y / Tile::side * Tile::count_along(size_.x) + node.x / Tile::side];
    const std::size_t column = column_of(node.x, node.y);
    const std::size_t own = column + static_cast<std::size_t>(node.z);
    const auto behind = std::ranges::upper_bound(sparse_nodes, own, {}, &SparseNode::node);
    const float here =
        behind != sparse_nodes.begin() && std::prev(behind)->node >= column ? std::prev(behind)->value : 1;
    return lerp(here, behind != sparse_nodes.end() && behind->node == own + 1 ? behind->value : here, fraction);
}

void DeepShadowMap::add_sprites(const RenderScene& scene, const SpriteSet& sprites) {
    const Frame& frame = scene.frame;
    const auto tile_range_of = [&](std::size_t particle) {
        const ShadowSplat splat =
            frame.is_from(*sprites.emitters, particle) ? splat_of(scene, sprites, particle) : ShadowSplat{};
        if (!(splat.opacity > 0) || splat.centre.z > size_.z - self_shadow_bias - 2) return TileBins::TileRange{};
        return TileBins::TileRange::of(splat.bounds(), size_.x, size_.y);
    };
    const TileBins bins(size_.x, size_.y, frame.count, [&](std::size_t first, std::span<TileBins::TileRange> coverage) {
        for (std::size_t i = 0; i < coverage.size(); ++i) coverage[i] = tile_range_of(first + i);
    });
    parallel_for(Tile::count(size_.x, size_.y), [&](std::size_t index) {
        const Tile tile(size_.x, size_.y, index);
        for_each_prefetched(scene, bins.of(index), nullptr, [&](std::uint32_t particle) {
            ShadowSplat splat = splat_of(scene, sprites, particle);
            if (splat.radius_x * splat.radius_y >= square(small_radius)) return add_splat(splat, tile);
            // A small splat is stamped repeatedly along its motion path.
            const int stamps = 1 + static_cast<int>(min(length(splat.travel), 63.0));
            const Vec3 step = std::exchange(splat.travel, {}) * (2.0 / stamps);
            splat.opacity /= stamps;
            splat.centre -= step * ((stamps - 1) / 2.0);
            for (int stamp = 0; stamp < stamps; ++stamp, splat.centre += step) add_splat(splat, tile);
        });
    });
}

double DeepShadowMap::ShadowSplat::coverage(const Vec3& offset) const {
    if (radius_x * radius_y < square(small_radius))
        return pi * radius_x * radius_y * max(1 - std::abs(offset.x), 0.0) * max(1 - std::abs(offset.y), 0.0);
    // The coordinates are scaled so that the ellipse is a circle of radius `mean`.
    const double mean = std::sqrt(radius_x * radius_y);
    const Vec3 scale{mean / radius_x, mean / radius_y, 0};
    const Vec3 place = offset * scale;
    const double half_way = length(travel * scale);
    if (half_way < 0.5)
        return min(0.5 + std::sqrt(square(mean) - 1.0 / 12) - length(place), 1.0);  // The soft edge keeps the area.
    // The coverage is the fraction of the shutter interval for which the moving disc lies over the point.
    const double along = dot(place, travel * scale) / half_way;
    const double half_chord = std::sqrt(max(square(mean) - length_squared(place) + square(along), 0.0));
    return (min(along + half_chord, half_way) - max(along - half_chord, -half_way)) / (2 * half_way);
}

void DeepShadowMap::add_splat(const ShadowSplat& splat, const Tile& tile) {
    const double along = max(splat.centre.z, 0.0);
    const auto slice = static_cast<std::size_t>(along) + self_shadow_bias;
    const auto later = static_cast<float>(along - std::floor(along));
    const Bounds bounds = splat.radius_x * splat.radius_y < square(small_radius)
                              ? Bounds::around(splat.centre, Vec3::all(1))
                              : splat.bounds();
    const auto in_tile = [&](const Vec3& place) {
        return min(max(place + Vec3::all(1), Vec3i{tile.left, tile.top, 0}.as<double>()),
                   Vec3i{tile.right, tile.bottom, 0}.as<double>())
            .as<int>();
    };
    const Vec3i low = in_tile(bounds.low);
    const Vec3i high = in_tile(bounds.high);
    for (int y = low.y; y < high.y; ++y) {
        for (int x = low.x; x < high.x; ++x) {
            const double covered = splat.coverage(Vec3i{x, y, 0}.as<double>() - splat.centre);
            if (covered <= 0) continue;
            const float depth = optical_depth(covered * splat.opacity);
            const std::size_t node = column_of(x, y) + slice;
            if (sparse_node_count_) {
                tiles_[tile.index].push_back({static_cast<std::uint32_t>(node), depth * (1 - later)});
                tiles_[tile.index].push_back({static_cast<std::uint32_t>(node + 1), depth * later});
            } else {
                nodes_[node] += depth * (1 - later);
                nodes_[node + 1] += depth * later;
            }
        }
    }
}

void DeepShadowMap::finish_column(std::span<const Medium> media, int x, int y) {
    const std::span<float> column(&nodes_[column_of(x, y)], static_cast<std::size_t>(size_.z));
    const auto point_at = [&](double z) {
        return view_.unproject(corner_ + Vec3{1.0 * x, 1.0 * y, z} / cells_per_unit_);
    };
    const Vec3 step = point_at(1) - point_at(0);
    for (const Medium& medium : media) {
        const auto scale = static_cast<float>(medium.coefficients.extinction * length(step));
        // Each node takes the interval that leads up to it; in perspective, the first may lie behind the light.
        for (MediumCursor cursor(medium, point_at(1.5), step); cursor.next() < size_.z - 2 && scale > 0;) {
            const int first = cursor.next();
            MediumCursor::StepBatch values;
            cursor.sample_batch(first, values);
            for (int i = 0; i < min(steps_per_batch, size_.z - 2 - first); ++i)
                column[first + i + 2] += scale * values[i][3];
        }
    }
    float transmittance = 1;
    for (float& node : column) node = transmittance = attenuated(transmittance, node);
}

}  // namespace mote
