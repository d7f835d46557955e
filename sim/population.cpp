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

Vec3Lanes Population::world_velocities(const Block& block, double time) const {
    Vec3Lanes velocities = block.motion.velocity;
    if (!physics_.needs.carries) return velocities;
    const Lanes<double> no_time{};
    BlockForces(physics_, emitter_, block)
        .find_flow(block.motion, {{0, block.count}, time, time, nullptr, no_time}, velocities);
    for (std::size_t i = 0; i < block.count; ++i) velocities.add(i, block.motion.velocity[i]);
    return velocities;
}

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
        block.footing[lane] = unsupported;
        block.first_death = lesser(block.first_death, block.death[lane]);
    }
}

// The old go first, so that the blocks which their deaths empty can hold the newborn.
void Population::advance(const FrameSteps& steps) {
    step_blocks(0, steps, [](std::size_t /*index*/) {});
    std::vector<std::unique_ptr<Block>> spares = repack();
    if (bookings_.empty()) return;

    const std::uint64_t first_serial = bookings_.front().first_serial;
    const std::size_t old_blocks = blocks_.size();
    spares.resize(chunk_count(born_ - first_serial, block_size));
    std::ranges::move(spares, std::back_inserter(blocks_));
    step_blocks(old_blocks, steps, [&](std::size_t index) {
        if (!blocks_[index]) blocks_[index] = std::make_unique_for_overwrite<Block>();
        const std::uint64_t serial = first_serial + (index - old_blocks) * block_size;
        give_birth(*blocks_[index], serial, std::min<std::size_t>(block_size, born_ - serial), steps);
    });
    bookings_.clear();
    repack();
}

void Population::step_blocks(std::size_t first, const FrameSteps& steps,
                             const std::function<void(std::size_t)>& prepare) {
    std::atomic<std::uint64_t> particle_steps = 0;
    parallel_chunks(blocks_.size() - first, blocks_per_task, [&](std::size_t begin, std::size_t end) {
        std::uint64_t taken = 0;
        for (std::size_t index = first + begin; index < first + end; ++index) {
            const std::size_t first_newborn = blocks_[index] ? blocks_[index]->count : 0;
            prepare(index);
            Block& block = *blocks_[index];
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
}

// Deaths leave gaps. A group of blocks is repacked once a sixteenth of it is unused, which bounds
// the waste without moving every particle on every frame.
std::vector<std::unique_ptr<Block>> Population::repack() {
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
    std::vector<std::unique_ptr<Block>> emptied;
    for (auto& block : blocks_) {
        if (block->count == 0) emptied.push_back(std::move(block));
    }
    std::erase(blocks_, nullptr);
    return emptied;
}

}  // namespace mote
