#include "sim/population.hpp"

#include <algorithm>
#include <atomic>

#include "core/error.hpp"
#include "core/kernel.hpp"
#include "core/parallel.hpp"

namespace mote {
namespace {

constexpr std::size_t blocks_per_task = 4;

MOTE_KERNEL bool fits_float(const Motion& motion, std::size_t count) {
    std::size_t faults = 0;
    for (std::size_t i = 0; i < count; ++i) {
        // A sum rather than a maximum, which would lose a NaN.
        const Vec3 size = abs(motion.position[i]) + abs(motion.velocity[i]);
        faults += size.x + size.y + size.z <= largest_float ? 0 : 1;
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

void Population::book_births(std::size_t step, std::uint64_t count, std::int32_t first_id) {
    bookings_.push_back({step, born_, first_id});
    born_ += count;
}

void Population::give_birth(Block& block, std::uint64_t first_serial, std::size_t count,
                            const FrameSteps& steps) const {
    auto next_booking = std::ranges::upper_bound(bookings_, first_serial, {}, &Booking::first_serial);
    for (std::uint64_t serial = first_serial; serial < first_serial + count; ++serial) {
        if (next_booking != bookings_.end() && next_booking->first_serial == serial) ++next_booking;
        const Booking& booking = *std::prev(next_booking);
        const Origin origin{serial, emitter_.schedule().time_of(serial, steps.boundaries[booking.step],
                                                                steps.boundaries[booking.step + 1])};
        const Emitter::Launch launch = emitter_.launch(origin);

        const std::size_t lane = block.count++;
        block.motion.position.set(lane, launch.position);
        block.motion.velocity.set(lane, launch.velocity);
        block.birth[lane] = origin.birth;
        block.death[lane] = origin.birth + emitter_.lifetime(origin);
        block.key[lane] = origin.key;
        block.id[lane] = booking.first_id + static_cast<std::int32_t>(serial - booking.first_serial);
        block.asleep[lane] = 0;
        block.first_death = lesser(block.first_death, block.death[lane]);
    }
}

void Population::advance(const FrameSteps& steps) {
    // Newborns fill the last block and then new ones; slots count lanes from the first block's first.
    const std::uint64_t first_serial = bookings_.empty() ? born_ : bookings_.front().first_serial;
    const std::size_t first_slot = blocks_.empty() ? 0 : (blocks_.size() - 1) * block_size + blocks_.back()->count;
    const std::size_t end_slot = first_slot + (born_ - first_serial);
    const std::size_t old_blocks = blocks_.size();
    blocks_.resize(chunk_count(end_slot, block_size));

    std::atomic<std::uint64_t> particle_steps = 0;
    parallel_chunks(blocks_.size(), blocks_per_task, [&](std::size_t begin, std::size_t end) {
        std::uint64_t taken = 0;
        for (std::size_t index = begin; index < end; ++index) {
            if (index >= old_blocks) blocks_[index] = std::make_unique<Block>();
            Block& block = *blocks_[index];
            const std::size_t first_newborn = block.count;
            const std::size_t from = std::max(first_slot, index * block_size);
            const std::size_t to = std::min(end_slot, (index + 1) * block_size);
            if (from < to) give_birth(block, first_serial + (from - first_slot), to - from, steps);

            taken += BlockStepper(physics_, emitter_, block).run(steps, first_newborn);
            remove_dead(block, steps.end());
            if (!fits_float(block.motion, block.count)) {
                throw Error(
                    "a particle of emitter '{}' has a position or velocity that is not finite; raise 'time.substeps', "
                    "or weaken the forces on it",
                    emitter_.name());
            }
        }
        particle_steps += taken;
    });
    particle_steps_ += particle_steps;
    bookings_.clear();
    repack();
}

// Deaths leave gaps. A group of blocks is repacked once a sixteenth of it is unused, which bounds
// the waste without moving every particle on every frame.
void Population::repack() {
    constexpr std::size_t group_size = 32;
    std::atomic<std::uint64_t> alive = 0;
    parallel_chunks(blocks_.size(), group_size, [&](std::size_t begin, std::size_t end) {
        const auto group = std::span(blocks_).subspan(begin, end - begin);
        std::size_t count = 0;
        std::size_t in_use = 0;
        for (const auto& block : group) {
            count += block->count;
            in_use += block->count > 0 ? 1 : 0;
        }
        if (chunk_count(count, block_size) + group_size / 16 <= in_use) close_gaps(group);
        alive += count;
    });
    alive_ = alive;
    std::erase_if(blocks_, [](const auto& block) { return block->count == 0; });
}

}  // namespace mote
