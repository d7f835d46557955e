#include "sim/gas/tiles/tile_grid.hpp"

#include <algorithm>
#include <numeric>

#include "core/runtime/parallel.hpp"

namespace mote {
namespace {

constexpr std::size_t tiles_per_task = 8;

}  // namespace

void resize_field(TileField& field, std::size_t tiles) {
    // Spare capacity costs no memory until it is touched, and saves a growing gas most of its page faults.
    if (tiles > field.capacity()) {
        field = TileField();
        field.reserve(tiles + tiles / 8);
    }
    field.resize(tiles);
}

std::vector<TileKey> dilate_tiles(std::vector<TileKey> keys, int rings) {
    std::ranges::sort(keys);
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    for (int pass = 0; pass < 6 * rings; ++pass) {
        const TileKey shift = key_of(step_across(pass % 6)) - key_of({});
        std::vector<TileKey> shifted = keys;
        for (TileKey& key : shifted) key += shift;
        std::vector<TileKey> both;
        std::ranges::set_union(keys, shifted, std::back_inserter(both));
        keys = std::move(both);
    }
    return keys;
}

TileGrid::TileGrid(std::vector<TileKey> keys) : keys_(std::move(keys)), neighbours_(keys_.size()) {
    indices_.reserve(keys_.size());
    for (std::size_t tile = 0; tile < keys_.size(); ++tile)
        indices_.emplace(keys_[tile], static_cast<std::int32_t>(tile));
    for_each([&](std::size_t tile) {
        for_each_cell(Vec3i::all(-1), Vec3i::all(1), [&](const Vec3i& offset) {
            neighbours_[tile][slot_of(offset)] = find(key_of(tile_at(keys_[tile]) + offset));
        });
    });
}

void TileGrid::for_each(const std::function<void(std::size_t)>& work) const {
    parallel_chunks(size(), tiles_per_task, [&](std::size_t begin, std::size_t end) {
        for (std::size_t tile = begin; tile < end; ++tile) work(tile);
    });
}

double TileGrid::sum(const std::function<double(std::size_t)>& term) const {
    Buffer<double> terms(size());
    for_each([&](std::size_t tile) { terms[tile] = term(tile); });
    return std::accumulate(terms.begin(), terms.end(), 0.0);
}

float TileGrid::greatest(const std::function<float(std::size_t)>& value) const {
    std::vector<float> values(size() + 1);
    for_each([&](std::size_t tile) { values[tile] = value(tile); });
    return std::ranges::max(values);
}

}  // namespace mote
