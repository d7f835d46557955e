#include "render/film/tile_bins.hpp"

#include <numeric>
#include <utility>

#include "core/error.hpp"
#include "core/runtime/memory.hpp"
#include "core/runtime/parallel.hpp"

namespace mote {

// A counting sort: each chunk of particles counts, and then fills, its own part of every bin.
TileBins::TileBins(int width, int height, std::size_t particles, const FindTileRanges& find_tile_ranges) {
    const auto columns = static_cast<std::size_t>(Tile::count_along(width));
    const std::size_t tiles = columns * static_cast<std::size_t>(Tile::count_along(height));
    const std::size_t chunk_size = std::max<std::size_t>(1 << 14, chunk_count(particles, 512));
    // A chunk's offset in each bin.
    std::vector<std::vector<std::uint32_t>> cursors(chunk_count(particles, chunk_size));
    const auto for_each_tile = [&](TileRange tile_range, auto visit) {
        if (tile_range.row_end - tile_range.row_begin == 1 && tile_range.column_end - tile_range.column_begin == 1)
            return visit(tile_range.row_begin * columns + tile_range.column_begin);
        for (std::size_t row = tile_range.row_begin; row < tile_range.row_end; ++row) {
            for (std::size_t column = tile_range.column_begin; column < tile_range.column_end; ++column)
                visit(row * columns + column);
        }
    };

    Buffer<TileRange> tile_ranges(particles);
    parallel_chunks(particles, chunk_size, [&](std::size_t begin, std::size_t end) {
        std::vector<std::uint32_t>& counts = cursors[begin / chunk_size];
        counts.resize(tiles);
        for (std::size_t first = begin; first < end; first += max_batch) {
            const std::span<TileRange> some(&tile_ranges[first], min(max_batch, end - first));
            find_tile_ranges(first, some);
            for (const TileRange& tile_range : some)
                for_each_tile(tile_range, [&](std::size_t tile) { ++counts[tile]; });
        }
    });

    starts_.resize(tiles + 1);
    parallel_chunks(tiles, 32, [&](std::size_t begin, std::size_t end) {
        for (auto& cursor : cursors) {
            for (std::size_t tile = begin; tile < end; ++tile)
                starts_[tile] += std::exchange(cursor[tile], static_cast<std::uint32_t>(starts_[tile]));
        }
    });
    std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), std::size_t{0});
    const std::size_t total = starts_.back();
    const double bytes = static_cast<double>(total) * sizeof(std::uint32_t);
    if (bytes > 1e6 && bytes > available_memory()) {
        throw MemoryError(
            "the points cover so much of the picture that sorting them needs {}; lower their 'radius' or the 'shutter'",
            describe_bytes(bytes));
    }

    particles_.resize(total);
    parallel_chunks(particles, chunk_size, [&](std::size_t begin, std::size_t end) {
        std::vector<std::uint32_t>& cursor = cursors[begin / chunk_size];
        for (std::size_t i = begin; i < end; ++i) {
            for_each_tile(tile_ranges[i], [&](std::size_t tile) {
                particles_[starts_[tile] + cursor[tile]++] = static_cast<std::uint32_t>(i);
            });
        }
    });
}

}  // namespace mote
