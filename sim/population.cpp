#include "sim/population.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <numeric>

#include "core/error.hpp"
#include "core/kernel.hpp"
#include "core/parallel_lists.hpp"
#include "sim/steering.hpp"

namespace mote {
namespace {

MOTE_KERNEL bool fits_float(const Motion& motion, std::size_t count) {
    std::uint64_t faults = 0;
    for (std::size_t i = 0; i < count; ++i) {
        // A sum rather than a maximum, which would lose a NaN.
        const Vec3 size = abs(motion.position[i]) + abs(motion.velocity[i]);
        faults |= exceeds(size.x + size.y + size.z, largest_float);
    }
    return faults == 0;
}

void remove_dead(Block& block, double time) {
    if (!is_dead(block.first_death, time)) return;
    const std::size_t count = block.release();
    for (std::size_t lane = 0; lane < count; ++lane) {
        if (!is_dead(block.death[lane], time)) block.append(block, lane);
    }
}

/// Moves particles forward, in order, until only the last blocks have room.
void close_gaps(std::span<const std::unique_ptr<Block>> blocks) {
    std::size_t target = 0;
    for (const auto& source : blocks) {
        const std::size_t count = source->release();
        for (std::size_t lane = 0; lane < count; ++lane) {
            if (blocks[target]->count == block_size) ++target;
            blocks[target]->append(*source, lane);
        }
    }
}

}  // namespace

Vec3Lanes Population::world_velocities(const Block& block, double time) const {
    Vec3Lanes velocities = block.motion.velocity;
    if (!physics_.is_steered) return velocities;
    const Lanes<double> no_time{};
    const Step instant{{0, block.count}, time, time, nullptr, no_time};
    Vec3Lanes flow;
    find_flow(BlockForces(physics_, emitter_, block), emitter_, instant, block.motion, block.motion.position, flow);
    for (std::size_t i = 0; i < block.count; ++i) {
        if (block.footing[i] != asleep) velocities.add(i, flow[i]);
    }
    return velocities;
}

// The old go first, so that the blocks which their deaths empty can hold the newborn.
Population::Litters Population::advance_old(const FrameSteps& steps) {
    Occupancy taken(steps.end());
    Litters litters = step_blocks(
        0, steps, [](std::size_t /*index*/) {}, taken);
    nursery_.begin_frame(std::move(taken));
    repack(0);
    old_blocks_ = blocks_.size();
    return litters;
}

std::function<void(std::size_t)> Population::make_room_for(std::span<const Batch> wave) {
    const std::size_t first_block = blocks_.size();
    const std::uint32_t first = wave.front().first;
    const std::uint32_t end = wave.back().first + wave.back().count;
    born_ += end - first;
    for (std::size_t i = 0; i < chunk_count(end - first, block_size); ++i) blocks_.push_back(take_spare());
    return [=, this](std::size_t index) {
        if (!blocks_[index]) blocks_[index] = std::make_unique_for_overwrite<Block>();
        const auto begin = static_cast<std::uint32_t>(first + (index - first_block) * block_size);
        give_birth(*blocks_[index], wave, begin, std::min<std::uint32_t>(end, begin + block_size));
    };
}

std::span<const std::unique_ptr<Block>> Population::open_frame(const FrameSteps& steps) {
    nursery_.begin_frame(places_taken(0, steps));
    old_blocks_ = blocks_.size();
    const std::span<const Batch> wave =
        has_cap() ? nursery_.book_within_cap(emitter_, steps, Pacing::whole_frame) : nursery_.book_own(emitter_, steps);
    if (!wave.empty()) {
        const auto prepare = make_room_for(wave);
        parallel_for(blocks_.size() - old_blocks_, [&](std::size_t i) { prepare(old_blocks_ + i); });
    }
    return blocks_;
}

void Population::close_frame(const FrameSteps& steps, std::uint64_t particle_steps) {
    particle_steps_ += particle_steps;
    if (!emitter_.settings().timing.respawn) nursery_.add_places(places_taken(old_blocks_, steps));
    parallel_for(blocks_.size(), [&](std::size_t i) { clear_dead(*blocks_[i], steps.end()); });

    // The newborn have no ids yet, so they must not mix with the old.
    std::vector<std::unique_ptr<Block>> newborn(blocks_.size() - old_blocks_);
    std::ranges::move(std::span(blocks_).subspan(old_blocks_), newborn.begin());
    blocks_.resize(old_blocks_);
    repack(0);
    old_blocks_ = blocks_.size();
    std::ranges::move(newborn, std::back_inserter(blocks_));
    repack(old_blocks_);
}

void Population::note_places(const Block& block, Occupancy& taken) const {
    if (!emitter_.settings().timing.max_particles) return;
    for (std::size_t i = 0; i < block.count; ++i) taken.add(emitter_.place_freed(block.birth[i], block.death[i]));
}

Occupancy Population::places_taken(std::size_t first, const FrameSteps& steps) const {
    const auto places_in = [&](std::size_t begin, std::size_t end) {
        Occupancy part(steps.end());
        for (std::size_t i = begin; i < end; ++i) note_places(*blocks_[first + i], part);
        return part;
    };
    Occupancy taken(steps.end());
    for (const Occupancy& part : parallel_parts(blocks_.size() - first, 32, places_in)) taken.add(part);
    return taken;
}

void Population::clear_dead(Block& block, double time) const {
    remove_dead(block, time);
    if (fits_float(block.motion, block.count)) return;
    throw Error(
        "a particle of emitter '{}' has a position or velocity that is not finite; raise 'time.substeps', "
        "or weaken the forces on it",
        emitter_.name());
}

Population::Litters Population::advance_wave(std::span<const Batch> wave, const FrameSteps& steps) {
    if (wave.empty()) return {};
    const std::size_t first_block = blocks_.size();
    const auto prepare = make_room_for(wave);
    Occupancy taken(steps.end());
    Litters litters = step_blocks(first_block, steps, prepare, taken);
    if (!emitter_.settings().timing.respawn) nursery_.add_places(taken);
    repack(first_block);
    if (first_block > old_blocks_ && blocks_.size() == first_block + 1) join_last_blocks();
    return litters;
}

bool Population::can_be_killed() const {
    const auto kills = [](const Obstacle* obstacle) { return obstacle->surface().response == Response::kill; };
    return physics_.needs.kills || std::ranges::any_of(physics_.obstacles, kills);
}

Population::Litters Population::advance_within_cap(const FrameSteps& steps, bool is_in_cycle,
                                                   const std::function<void(double)>& make_room) {
    const auto take_waves = [&](Pacing pacing) {
        Litters litters;
        do {
            const std::uint32_t before = nursery_.booked();
            const std::span<const Batch> wave = nursery_.book_within_cap(emitter_, steps, pacing);
            make_room(nursery_.booked() - before);
            for (std::vector<Litter>& chunk : advance_wave(wave, steps)) {
                if (!chunk.empty()) litters.push_back(std::move(chunk));
            }
        } while (pacing != Pacing::one_moment && nursery_.next_request(emitter_, steps) < infinity);
        return litters;
    };
    if (is_in_cycle) return take_waves(Pacing::one_moment);
    if (!can_be_killed() || emitter_.settings().timing.respawn || nursery_.has_room_for_all(emitter_, steps))
        return take_waves(Pacing::whole_frame);

    // Few scenes kill a particle in its first frame, so one large wave is tried first. A trial cannot be undone
    // once it has painted an obstacle.
    if (nursery_.booked() == 0 && physics_.marks == nullptr) {
        Nursery before = nursery_;
        const std::array counts{born_, particle_steps_};
        has_killed_newborn_ = false;
        Litters litters = take_waves(Pacing::whole_frame);
        if (!has_killed_newborn_ || !nursery_.has_just_skipped()) return litters;
        nursery_ = std::move(before);
        born_ = counts[0];
        particle_steps_ = counts[1];
        blocks_.resize(old_blocks_);
    }
    return take_waves(Pacing::until_refusal);
}

void Population::join_last_blocks() {
    Block& earlier = *blocks_[blocks_.size() - 2];
    Block& last = *blocks_.back();
    if (earlier.count + last.count > block_size) return;
    for (std::size_t lane = 0, count = last.release(); lane < count; ++lane) earlier.append(last, lane);
    spares_.push_back(std::move(blocks_.back()));
    blocks_.pop_back();
}

std::unique_ptr<Block> Population::take_spare() {
    if (spares_.empty()) return nullptr;
    std::unique_ptr<Block> spare = std::move(spares_.back());
    spares_.pop_back();
    return spare;
}

void Population::give_birth(Block& block, std::span<const Batch> wave, std::uint32_t first, std::uint32_t end) const {
    if (emitter_.settings().ageing.final_velocity && !block.birth_velocity)
        block.birth_velocity = std::make_unique<Vec3Lanes>();
    block.seat.reset();
    block.flow.reset();
    auto batch = std::prev(std::ranges::upper_bound(wave, first, {}, &Batch::first));
    const std::size_t count = block.count = end - first;
    Lanes<const Parent*> parents;
    for (std::size_t lane = 0; lane < count;) {
        const Litter* const litter = batch->litter;
        const std::size_t skipped = first + lane - batch->first;
        const std::size_t run = lesser(batch->count - skipped, count - lane);
        if (wave.end() - batch > 8 && batch[8].litter != nullptr) prefetch_bytes(batch[8].litter, sizeof(Litter));
        const Parent* const parent = litter != nullptr && !litter->is_respawn ? &litter->parent : nullptr;
        const std::uint16_t generation = litter != nullptr ? litter->generation : 0;
        const Batch own = *batch++;
        for (std::size_t i = 0; i < run; ++i, ++lane) {
            parents[lane] = parent;
            block.generation[lane] = generation;
            block.key[lane] = own.first_key + skipped + i;
            block.birth[lane] = own.time;
        }
    }
    emitter_.launch_all(std::span(block.key).first(count), block.birth, parents, block.motion);
    if (block.birth_velocity) {
        for (std::size_t lane = 0; lane < count; ++lane) block.birth_velocity->set(lane, block.motion.velocity[lane]);
    }
    double first_death = block.first_death;
    for (std::size_t lane = 0; lane < count; ++lane)
        first_death = lesser(first_death, block.death[lane] = emitter_.death(block.origin(lane)));
    block.first_death = first_death;
    std::iota(block.id.begin(), block.id.begin() + count, static_cast<std::int32_t>(first));
    std::fill_n(block.impacts.begin(), count, 0);
    std::fill_n(block.footing.begin(), count, unsupported);
    if (block.anchor) std::fill_n(block.anchor->begin(), count, Anchor{});
}

Population::Litters Population::step_blocks(std::size_t first, const FrameSteps& steps,
                                            const std::function<void(std::size_t)>& prepare, Occupancy& taken) {
    const std::size_t count = blocks_.size() - first;
    const std::size_t blocks_per_task = count < 2048 ? 1 : 4;  // A few slow blocks should not queue on one thread.
    Litters litters(chunk_count(count, blocks_per_task));
    std::atomic<std::uint64_t> particle_steps = 0;
    std::mutex taken_mutex;
    parallel_chunks(count, blocks_per_task, [&](std::size_t begin, std::size_t end) {
        std::uint64_t own_steps = 0;
        Occupancy own_places(steps.end());
        bool has_kill = false;
        for (std::size_t index = first + begin; index < first + end; ++index) {
            const bool is_new = !blocks_[index] || blocks_[index]->count == 0;
            prepare(index);
            Block& block = *blocks_[index];
            // The next task is most likely this thread's too.
            const Block* const next = !is_new && index + 1 < blocks_.size() ? blocks_[index + 1].get() : nullptr;
            own_steps +=
                BlockStepper(physics_, emitter_, block, litters[begin / blocks_per_task]).run(steps, is_new, next);
            note_places(block, own_places);
            for (std::size_t i = 0; is_new && has_cap() && i < block.count && !has_kill; ++i)
                has_kill = is_dead(block.death[i], steps.end()) && block.death[i] < emitter_.death(block.origin(i));
            clear_dead(block, steps.end());
        }
        particle_steps += own_steps;
        if (own_places.size() == 0) return;
        const std::scoped_lock lock(taken_mutex);
        taken.add(own_places);
        has_killed_newborn_ = has_killed_newborn_ || has_kill;
    });
    particle_steps_ += particle_steps;
    return litters;
}

void Population::end_frame(bool is_whole) {
    if (nursery_.booked() > 0) {
        parallel_for(blocks_.size() - old_blocks_,
                     [&](std::size_t i) { nursery_.give_ids(*blocks_[old_blocks_ + i]); });
        if (!nursery_.is_in_order()) sort_newborn();
        repack(0);
    }
    nursery_.begin_frame(Occupancy());
    spares_.clear();
    alive_ = 0;
    for (const auto& block : blocks_) alive_ += block->count;
    if (is_whole) peak_ = greater(peak_, alive_);
}

/// Merges the waves, whose births overlap in time.
void Population::sort_newborn() {
    struct Seat {
        std::int32_t id;
        std::uint32_t lane;
        const Block* block;
    };
    const std::vector<std::unique_ptr<Block>> waves(
        std::make_move_iterator(blocks_.begin() + static_cast<std::ptrdiff_t>(old_blocks_)),
        std::make_move_iterator(blocks_.end()));
    std::vector<std::size_t> firsts{0};
    for (const auto& block : waves) firsts.push_back(firsts.back() + block->count);
    Buffer<Seat> seats(firsts.back());
    parallel_for(waves.size(), [&](std::size_t i) {
        for (std::uint32_t lane = 0; lane < waves[i]->count; ++lane)
            seats[firsts[i] + lane] = {waves[i]->id[lane], lane, waves[i].get()};
    });
    parallel_stable_sort(seats, &Seat::id);

    blocks_.resize(old_blocks_ + chunk_count(seats.size(), block_size));
    parallel_chunks(seats.size(), block_size, [&](std::size_t begin, std::size_t end) {
        auto& block = blocks_[old_blocks_ + begin / block_size] = std::make_unique_for_overwrite<Block>();
        for (std::size_t i = begin; i < end; ++i) block->append(*seats[i].block, seats[i].lane);
    });
}

// Deaths leave gaps. A group of blocks is repacked once a sixteenth of it is unused, which bounds
// the waste without moving every particle on every frame.
void Population::repack(std::size_t first) {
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
        if (chunk_count(count, block_size) + group_size / 16 <= in_use) close_gaps(group);
    });
    for (auto& block : blocks) {
        if (block->count == 0) spares_.push_back(std::move(block));
    }
    std::erase(blocks_, nullptr);
}

}  // namespace mote
