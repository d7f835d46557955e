#include "render/media/fire_medium.hpp"

#include <map>
#include <tuple>

#include "core/math/color.hpp"
#include "core/runtime/parallel.hpp"
#include "render/media/medium_builders.hpp"

namespace mote {
namespace {

constexpr float dark_kelvin = 700;
constexpr float full_kelvin = 900;

/// Returns the glow at density 1, from a table that is evenly spaced in reciprocal temperature.
Float4 glow_at(float kelvin) {
    constexpr std::size_t steps = 1024;
    static const std::vector<Vec3f> colors = [] {
        std::vector<Vec3f> table;
        for (std::size_t i = 0; i <= steps + 1; ++i)
            table.push_back(black_body(min(dark_kelvin * static_cast<double>(steps) / static_cast<double>(i), 1e5))
                                .rgb.as<float>());
        return table;
    }();
    const float place = dark_kelvin / kelvin * steps;
    const auto below = static_cast<std::size_t>(place);
    const float fade = min((kelvin - dark_kelvin) / (full_kelvin - dark_kelvin), 1.0F);
    const float luminance = square(square(min(kelvin, 1e6F) / 1500)) * smoothstep(fade);
    return with_alpha(lerp(colors[below], colors[below + 1], place - static_cast<float>(below)), 1) * luminance;
}

/// Looks up a grid at the voxels of another.
class GridResampler {
public:
    GridResampler(const PlacedGrid& grid, const Pose& other) : grid_(grid), other_(other) {
        for (const SparseGrid::Leaf& leaf : grid.leaves) leaves_[key_of(leaf.origin)] = &leaf;
        const auto is_fixed = [&](const Vec3& voxel) { return length(place_of(voxel) - voxel) < 1e-3; };
        is_aligned_ = is_fixed({}) && is_fixed({1e3, 0, 0}) && is_fixed({0, 1e3, 0}) && is_fixed({0, 0, 1e3});
    }

    std::array<float, SparseGrid::leaf_voxels> leaf_at(const Vec3i& origin) const {
        std::array<float, SparseGrid::leaf_voxels> values{};
        if (is_aligned_) return leaves_.contains(key_of(origin)) ? leaves_.at(key_of(origin))->values : values;
        for (std::size_t i = 0; i < values.size(); ++i) {
            const Vec3 place =
                min(max(place_of((origin + SparseGrid::voxel_of(i)).as<double>()), Vec3::all(-1e9)), Vec3::all(1e9));
            const Vec3i low = Vec3{std::floor(place.x), std::floor(place.y), std::floor(place.z)}.as<int>();
            for_each_cell(low, low + Vec3i::all(1), [&](const Vec3i& voxel) {
                const Vec3 tent = Vec3::all(1) - abs(voxel.as<double>() - place);
                const auto leaf = leaves_.find(key_of(voxel));
                if (leaf != leaves_.end())
                    values[i] += static_cast<float>(tent.x * tent.y * tent.z) *
                                 leaf->second->values[SparseGrid::index_of(voxel - leaf->second->origin)];
            });
        }
        return values;
    }

private:
    using Key = std::tuple<int, int, int>;

    static Key key_of(const Vec3i& voxel) { return {voxel.x >> 3, voxel.y >> 3, voxel.z >> 3}; }
    Vec3 place_of(const Vec3& voxel) const { return grid_.placement.to_local(other_.to_world(voxel)); }

    const PlacedGrid& grid_;
    Pose other_;
    std::map<Key, const SparseGrid::Leaf*> leaves_;
    bool is_aligned_;
};

}  // namespace

Medium make_fire_medium(const PlacedGrid& density, const PlacedGrid& temperature, double temperature_scale) {
    const GridResampler resampler(temperature, density.placement);
    std::vector<std::unique_ptr<ColorLeaf>> leaves(density.leaves.size());
    parallel_for(leaves.size(), [&](std::size_t index) {
        const SparseGrid::Leaf& leaf = density.leaves[index];
        const std::array<float, SparseGrid::leaf_voxels> temperatures = resampler.leaf_at(leaf.origin);
        for (std::size_t i = 0; i < temperatures.size(); ++i) {
            const float kelvin = temperatures[i] * static_cast<float>(temperature_scale);
            if (!(kelvin > dark_kelvin && leaf.values[i] > 0)) continue;
            if (!leaves[index]) leaves[index] = std::make_unique<ColorLeaf>(ColorLeaf{leaf.origin, {}});
            leaves[index]->values[i] = min(glow_at(kelvin) * leaf.values[i], splat(1e20F));
        }
    });
    std::erase(leaves, nullptr);
    return make_color_medium(density.placement, leaves);
}

}  // namespace mote
