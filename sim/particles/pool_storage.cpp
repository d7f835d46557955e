// Keeps a pool's blocks packed, and in order of id.

#include <algorithm>

#include "core/runtime/parallel_algorithms.hpp"
#include "sim/particles/particle_pool.hpp"

namespace mote {
namespace {

/// Moves particles forward, in order, until only the last blocks have room.
void compact(std::span<const std::unique_ptr<ParticleBlock>> blocks) {
    std::size_t target = 0;
    for (const auto& source : blocks) {
        const std::size_t count = source->clear();
        for (std::size_t lane = 0; lane < count; ++lane) {
            if (blocks[target]->count == block_size) ++target;
            blocks[target]->append(*source, lane);
        }
    }
}

}  // namespace

void ParticlePool::join_last_blocks() {
    ParticleBlock& earlier = *blocks_[blocks_.size() - 2];
    ParticleBlock& last = *blocks_.back();
    if (earlier.count + last.count > block_size) return;
    for (std::size_t lane = 0, count = last.clear(); lane < count; ++lane) earlier.append(last, lane);
    free_blocks_.push_back(std::move(blocks_.back()));
    blocks_.pop_back();
}

std::unique_ptr<ParticleBlock> ParticlePool::take_free_block() {
    if (free_blocks_.empty()) return nullptr;
    std::unique_ptr<ParticleBlock> spare = std::move(free_blocks_.back());
    free_blocks_.pop_back();
    return spare;
}

void ParticlePool::adopt_ids(std::uint64_t first_new_id, std::span<const IdRange> ranges) {
    constexpr std::int32_t unlisted = std::numeric_limits<std::int32_t>::max();
    const auto is_old = [&](std::int32_t id) { return static_cast<std::uint64_t>(id) < first_new_id; };
    existing_blocks_ = static_cast<std::size_t>(
        std::ranges::partition_point(blocks_, [&](const auto& block) { return is_old(block->id[block->count - 1]); }) -
        blocks_.begin());
    parallel_for(blocks_.size() - existing_blocks_, [&](std::size_t i) {
        ParticleBlock& block = *blocks_[existing_blocks_ + i];
        for (std::size_t lane = 0; lane < block.count; ++lane) {
            if (is_old(block.id[lane])) continue;
            const auto after = std::ranges::upper_bound(ranges, block.key[lane], {}, &IdRange::first_key);
            const bool is_listed = after != ranges.begin() && block.key[lane] - after[-1].first_key < after[-1].count;
            block.id[lane] = is_listed
                                 ? after[-1].first_id + static_cast<std::int32_t>(block.key[lane] - after[-1].first_key)
                                 : unlisted;
        }
    });
    sort_newborn();
    for (; !blocks_.empty() && blocks_.back()->id[blocks_.back()->count - 1] == unlisted; --alive_) {
        if (--blocks_.back()->count == 0) blocks_.pop_back();
    }
}

/// Sorts the frame's newborns by id. This merges the waves, whose births overlap in time.
void ParticlePool::sort_newborn() {
    struct SortEntry {
        std::int32_t id;
        std::uint32_t lane;
        const ParticleBlock* block;
    };
    const std::vector<std::unique_ptr<ParticleBlock>> waves(
        std::make_move_iterator(blocks_.begin() + static_cast<std::ptrdiff_t>(existing_blocks_)),
        std::make_move_iterator(blocks_.end()));
    std::vector<std::size_t> firsts{0};
    for (const auto& block : waves) firsts.push_back(firsts.back() + block->count);
    Buffer<SortEntry> entries(firsts.back());
    parallel_for(waves.size(), [&](std::size_t i) {
        for (std::uint32_t lane = 0; lane < waves[i]->count; ++lane)
            entries[firsts[i] + lane] = {waves[i]->id[lane], lane, waves[i].get()};
    });
    parallel_stable_sort(entries, &SortEntry::id);

    blocks_.resize(existing_blocks_ + chunk_count(entries.size(), block_size));
    parallel_chunks(entries.size(), block_size, [&](std::size_t begin, std::size_t end) {
        auto& block = blocks_[existing_blocks_ + begin / block_size] = std::make_unique_for_overwrite<ParticleBlock>();
        for (std::size_t i = begin; i < end; ++i) block->append(*entries[i].block, entries[i].lane);
    });
}

// Deaths leave gaps. A group of blocks is repacked once a sixteenth of it is unused, which bounds
// the waste without moving every particle on every frame.
void ParticlePool::repack(std::size_t first) {
    constexpr std::size_t group_size = 32;
    const auto blocks = std::span(blocks_).subspan(first);
    parallel_chunks(blocks.size(), group_size, [&](std::size_t begin, std::size_t end) {
        const auto group = blocks.subspan(begin, end - begin);
        std::size_t count = 0;
        std::size_t in_use = 0;
        for (const auto& block : group) {
            count += block->count;
            in_use += block->count > 0 ? 1 : 0;
        }
        if (chunk_count(count, block_size) + group_size / 16 <= in_use) compact(group);
    });
    for (auto& block : blocks) {
        if (block->count == 0) free_blocks_.push_back(std::move(block));
    }
    std::erase(blocks_, nullptr);
}

}  // namespace mote
