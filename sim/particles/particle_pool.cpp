#include "sim/particles/particle_pool.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <numeric>

#include "core/error.hpp"
#include "core/runtime/parallel_algorithms.hpp"
#include "core/simd/kernel.hpp"
#include "sim/particles/child_placement.hpp"
#include "sim/particles/path_log.hpp"
#include "sim/particles/release.hpp"
#include "sim/particles/stepping/kinematic_motion.hpp"
#include "sim/scripts/particle_scripts.hpp"

namespace mote {
namespace {

MOTE_KERNEL bool fits_float(const MotionState& motion, std::size_t count) {
    std::uint64_t faults = 0;
    for (std::size_t i = 0; i < count; ++i) {
        // The components are summed, because a maximum would lose a NaN.
        const Vec3 size = abs(motion.position[i]) + abs(motion.velocity[i]);
        faults |= exceeds_magnitude(size.x + size.y + size.z, largest_float);
    }
    return faults == 0;
}

void remove_dead(ParticleBlock& block, double time) {
    if (!is_dead(block.first_death, time)) return;
    const std::size_t count = block.clear();
    for (std::size_t lane = 0; lane < count; ++lane) {
        if (!is_dead(block.death[lane], time)) block.append(block, lane);
    }
}

}  // namespace

Vec3Lanes ParticlePool::world_velocities(const ParticleBlock& block, double time) const {
    Vec3Lanes velocities = block.motion.velocity;
    if (!physics_.has_kinematic_motion) return velocities;
    const Lanes<double> no_time{};
    const Substep instant{{0, block.count}, time, time, nullptr, no_time};
    Vec3Lanes flow;
    find_flow(BlockForces(physics_, emitter_, block), emitter_, instant, block.motion, block.motion.position, flow);
    for (std::size_t i = 0; i < block.count; ++i) {
        if (block.support_state[i] != asleep) velocities.add(i, flow[i]);
    }
    return velocities;
}

// Existing particles are stepped first, so that the blocks which their deaths empty can hold the newborns.
ParticlePool::SpawnEventChunks ParticlePool::advance_existing(const FrameSteps& steps) {
    CapOccupancy taken(steps.end());
    SpawnEventChunks spawn_events = step_blocks(
        0, steps, [](std::size_t /*index*/) {}, taken);
    spawn_scheduler_.begin_frame(std::move(taken));
    repack(0);
    existing_blocks_ = blocks_.size();
    return spawn_events;
}

std::function<void(std::size_t)> ParticlePool::allocate_blocks(std::span<const SpawnBatch> wave) {
    const std::size_t first_block = blocks_.size();
    const std::uint32_t first = wave.front().first;
    const std::uint32_t end = wave.back().first + wave.back().count;
    born_ += end - first;
    for (std::size_t i = 0; i < chunk_count(end - first, block_size); ++i) blocks_.push_back(take_free_block());
    return [=, this](std::size_t index) {
        if (!blocks_[index]) blocks_[index] = std::make_unique_for_overwrite<ParticleBlock>();
        const auto begin = static_cast<std::uint32_t>(first + (index - first_block) * block_size);
        initialize_block(*blocks_[index], wave, begin, std::min<std::uint32_t>(end, begin + block_size));
    };
}

std::span<const std::unique_ptr<ParticleBlock>> ParticlePool::open_frame(const FrameSteps& steps) {
    spawn_scheduler_.begin_frame(occupancy_from(0, steps));
    existing_blocks_ = blocks_.size();
    const auto add_wave = [&](std::span<const SpawnBatch> wave) {
        if (wave.empty()) return;
        const std::size_t first = blocks_.size();
        const auto prepare = allocate_blocks(wave);
        parallel_for(blocks_.size() - first, [&](std::size_t i) { prepare(first + i); });
    };
    const std::vector<SpawnEvent> awaited = std::exchange(awaited_, {});
    if (has_cap()) {
        for (const SpawnEvent& spawn_event : awaited) spawn_scheduler_.defer(emitter_, spawn_event);
        while (spawn_scheduler_.next_spawn_time(emitter_, steps) < infinity)
            add_wave(spawn_scheduler_.schedule_within_cap(emitter_, steps, CapPacing::whole_frame));
    } else {
        add_wave(spawn_scheduler_.schedule_own(emitter_, steps));
        std::vector<const SpawnEvent*> children(awaited.size());
        std::iota(children.begin(), children.end(), awaited.data());
        add_wave(spawn_scheduler_.schedule_children(emitter_, children));
    }
    // Springs join held particles to free ones, so their solver steps both, and finds the releases itself.
    if (emitter_.settings().release && !emitter_.settings().springs)
        parallel_for(blocks_.size(), [&](std::size_t i) { queue_releases(emitter_, physics_, steps, *blocks_[i]); });
    return blocks_;
}

void ParticlePool::close_frame(const FrameSteps& steps, std::uint64_t particle_steps) {
    particle_steps_ += particle_steps;
    if (emitter_.settings().release)
        parallel_for(blocks_.size(), [&](std::size_t i) { settle_held(emitter_, steps.end(), *blocks_[i]); });
    if (!emitter_.settings().timing.respawn) spawn_scheduler_.add_occupancy(occupancy_from(existing_blocks_, steps));
    parallel_for(blocks_.size(), [&](std::size_t i) { clear_dead(*blocks_[i], steps.end()); });

    // The newborns have no ids yet, so they must not mix with the existing particles.
    std::vector<std::unique_ptr<ParticleBlock>> newborn(blocks_.size() - existing_blocks_);
    std::ranges::move(std::span(blocks_).subspan(existing_blocks_), newborn.begin());
    blocks_.resize(existing_blocks_);
    repack(0);
    existing_blocks_ = blocks_.size();
    std::ranges::move(newborn, std::back_inserter(blocks_));
    repack(existing_blocks_);
}

void ParticlePool::record_occupancy(const ParticleBlock& block, CapOccupancy& taken) const {
    if (!emitter_.settings().timing.max_particles) return;
    for (std::size_t i = 0; i < block.count; ++i) taken.add(emitter_.cap_release_time(block.birth[i], block.death[i]));
}

CapOccupancy ParticlePool::occupancy_from(std::size_t first, const FrameSteps& steps) const {
    const auto occupancy_of = [&](std::size_t begin, std::size_t end) {
        CapOccupancy part(steps.end());
        for (std::size_t i = begin; i < end; ++i) record_occupancy(*blocks_[first + i], part);
        return part;
    };
    CapOccupancy taken(steps.end());
    for (const CapOccupancy& part : parallel_map_chunks(blocks_.size() - first, 32, occupancy_of)) taken.add(part);
    return taken;
}

void ParticlePool::clear_dead(ParticleBlock& block, double time) const {
    if (physics_.paths != nullptr) physics_.paths->record(emitter_, block, time);
    remove_dead(block, time);
    if (fits_float(block.motion, block.count)) return;
    throw Error(
        "a particle of emitter '{}' has a position or velocity that is not finite; raise 'time.substeps', "
        "or weaken the forces on it",
        emitter_.name());
}

ParticlePool::SpawnEventChunks ParticlePool::advance_wave(std::span<const SpawnBatch> wave, const FrameSteps& steps) {
    if (wave.empty()) return {};
    const std::size_t first_block = blocks_.size();
    const auto prepare = allocate_blocks(wave);
    CapOccupancy taken(steps.end());
    SpawnEventChunks spawn_events = step_blocks(first_block, steps, prepare, taken);
    if (!emitter_.settings().timing.respawn) spawn_scheduler_.add_occupancy(taken);
    repack(first_block);
    if (first_block > existing_blocks_ && blocks_.size() == first_block + 1) join_last_blocks();
    return spawn_events;
}

ParticlePool::SpawnEventChunks ParticlePool::run_waiting_script(const FrameSteps& substep,
                                                                const NeighbourGrid* neighbours) {
    SpawnEventChunks spawn_events(waits_for_all_particles(emitter_.settings()) ? blocks_.size() : 0);
    parallel_for(spawn_events.size(), [&](std::size_t i) {
        ParticleBlock& block = *blocks_[i];
        EventRecorder events(emitter_, block, spawn_events[i]);
        run_step_script(emitter_, physics_, block, events,
                        {block.motion, {0, block.count}, substep.boundaries.front(), substep.end(), neighbours});
    });
    spawn_scheduler_.begin_frame(occupancy_from(0, substep));
    parallel_for(spawn_events.size(), [&](std::size_t i) { clear_dead(*blocks_[i], substep.end()); });
    repack(0);
    existing_blocks_ = blocks_.size();
    return spawn_events;
}

bool ParticlePool::can_be_killed() const {
    const auto kills = [](const Collider* collider) { return collider->surface().response == CollisionResponse::kill; };
    return physics_.needs.kills || emitter_.settings().each_step.has(Op::kill) ||
           std::ranges::any_of(physics_.colliders, kills);
}

ParticlePool::SpawnEventChunks ParticlePool::advance_within_cap(
    const FrameSteps& steps, bool is_in_cycle, const std::function<void(double)>& charge_memory_budget) {
    const auto take_waves = [&](CapPacing pacing) {
        SpawnEventChunks spawn_events;
        do {
            const std::uint32_t before = spawn_scheduler_.scheduled_count();
            const std::span<const SpawnBatch> wave = spawn_scheduler_.schedule_within_cap(emitter_, steps, pacing);
            charge_memory_budget(spawn_scheduler_.scheduled_count() - before);
            for (std::vector<SpawnEvent>& chunk : advance_wave(wave, steps)) {
                if (!chunk.empty()) spawn_events.push_back(std::move(chunk));
            }
        } while (pacing != CapPacing::one_moment && spawn_scheduler_.next_spawn_time(emitter_, steps) < infinity);
        return spawn_events;
    };
    if (is_in_cycle) return take_waves(CapPacing::one_moment);
    if ((!can_be_killed() && !emitter_.settings().release) || emitter_.settings().timing.respawn ||
        spawn_scheduler_.has_capacity_for_all(emitter_, steps))
        return take_waves(CapPacing::whole_frame);

    // Few scenes kill a particle in its first frame, so one large wave is tried first and undone if need be. The trial
    // is skipped if a collider can be painted or a gas is fed, because neither can be undone.
    if (spawn_scheduler_.scheduled_count() == 0 && physics_.marks == nullptr && physics_.paths == nullptr) {
        SpawnScheduler before = spawn_scheduler_;
        const std::array counts{born_, particle_steps_};
        has_killed_newborn_ = false;
        SpawnEventChunks spawn_events = take_waves(CapPacing::whole_frame);
        if (!has_killed_newborn_ || !spawn_scheduler_.has_just_skipped()) return spawn_events;
        spawn_scheduler_ = std::move(before);
        born_ = counts[0];
        particle_steps_ = counts[1];
        blocks_.resize(existing_blocks_);
    }
    return take_waves(CapPacing::until_full);
}

void ParticlePool::initialize_block(ParticleBlock& block, std::span<const SpawnBatch> wave, std::uint32_t first,
                                    std::uint32_t end) const {
    if (emitter_.settings().ageing.final_velocity && !block.birth_velocity)
        block.birth_velocity = std::make_unique<Vec3Lanes>();
    block.solver_columns.reset();
    block.hold.reset();
    auto batch = std::prev(std::ranges::upper_bound(wave, first, {}, &SpawnBatch::first));
    const std::size_t count = block.count = end - first;
    Lanes<const ParentState*> parents;
    Lanes<const SpawnEvent*> spawn_events;
    for (std::size_t lane = 0; lane < count;) {
        const SpawnEvent* const spawn_event = batch->spawn_event;
        const std::size_t skipped = first + lane - batch->first;
        const std::size_t run = min(batch->count - skipped, count - lane);
        if (wave.end() - batch > 8 && batch[8].spawn_event != nullptr)
            prefetch_bytes(batch[8].spawn_event, sizeof(SpawnEvent));
        const ParentState* const parent =
            spawn_event != nullptr && !spawn_event->is_respawn ? &spawn_event->parent : nullptr;
        const std::uint16_t generation = spawn_event != nullptr ? spawn_event->generation : 0;
        const SpawnBatch own = *batch++;
        for (std::size_t i = 0; i < run; ++i, ++lane) {
            parents[lane] = parent;
            spawn_events[lane] = spawn_event;
            block.generation[lane] = generation;
            block.key[lane] = own.first_key + skipped + i;
            block.birth[lane] = own.time;
        }
    }
    emitter_.initial_states(std::span(block.key).first(count), block.birth, parents, block.motion);
    keep_children_on_parents_side(emitter_, physics_.colliders, spawn_events, block);
    if (emitter_.settings().at_birth || emitter_.stored().columns() > 0)
        run_birth_script(emitter_, physics_, block, spawn_events);
    if (emitter_.settings().release) hold_newborns(emitter_, block);
    if (block.birth_velocity) {
        for (std::size_t lane = 0; lane < count; ++lane) block.birth_velocity->set(lane, block.motion.velocity[lane]);
    }
    double first_death = block.first_death;
    for (std::size_t lane = 0; lane < count; ++lane)
        first_death = min(first_death, block.death[lane] = emitter_.death(block.particle_seed(lane)));
    block.first_death = first_death;
    std::iota(block.id.begin(), block.id.begin() + count, static_cast<std::int32_t>(first));
    std::fill_n(block.impacts.begin(), count, 0);
    std::fill_n(block.support_state.begin(), count, airborne);
    if (block.anchor) std::fill_n(block.anchor->begin(), count, StickAnchor{});
    if (physics_.paths != nullptr) physics_.paths->record(emitter_, block, std::nullopt);
}

ParticlePool::SpawnEventChunks ParticlePool::step_blocks(std::size_t first, const FrameSteps& steps,
                                                         const std::function<void(std::size_t)>& prepare,
                                                         CapOccupancy& taken) {
    const std::size_t count = blocks_.size() - first;
    const std::size_t blocks_per_task = count < 2048 ? 1 : 4;  // A few slow blocks should not queue on one thread.
    SpawnEventChunks spawn_events(chunk_count(count, blocks_per_task));
    std::atomic<std::uint64_t> particle_steps = 0;
    std::mutex taken_mutex;
    parallel_chunks(count, blocks_per_task, [&](std::size_t begin, std::size_t end) {
        std::uint64_t own_steps = 0;
        CapOccupancy own_occupancy(steps.end());
        bool has_kill = false;
        for (std::size_t index = first + begin; index < first + end; ++index) {
            const bool is_new = !blocks_[index] || blocks_[index]->count == 0;
            prepare(index);
            ParticleBlock& block = *blocks_[index];
            // The next task is most likely this thread's too.
            const ParticleBlock* const next =
                !is_new && index + 1 < blocks_.size() ? blocks_[index + 1].get() : nullptr;
            if (block.hold) queue_releases(emitter_, physics_, steps, block);
            own_steps +=
                BlockStepper(physics_, emitter_, block, spawn_events[begin / blocks_per_task]).run(steps, is_new, next);
            if (block.hold) settle_held(emitter_, steps.end(), block);
            record_occupancy(block, own_occupancy);
            for (std::size_t i = 0; is_new && has_cap() && i < block.count && !has_kill; ++i)
                has_kill =
                    is_dead(block.death[i], steps.end()) && block.death[i] < emitter_.death(block.particle_seed(i));
            clear_dead(block, steps.end());
        }
        particle_steps += own_steps;
        if (own_occupancy.size() == 0) return;
        const std::scoped_lock lock(taken_mutex);
        taken.add(own_occupancy);
        has_killed_newborn_ = has_killed_newborn_ || has_kill;
    });
    particle_steps_ += particle_steps;
    return spawn_events;
}

void ParticlePool::end_frame(bool is_whole) {
    if (spawn_scheduler_.scheduled_count() > 0) {
        parallel_for(blocks_.size() - existing_blocks_,
                     [&](std::size_t i) { spawn_scheduler_.assign_ids(*blocks_[existing_blocks_ + i]); });
        if (!spawn_scheduler_.is_in_order()) sort_newborn();
        repack(0);
    }
    spawn_scheduler_.begin_frame(CapOccupancy());
    free_blocks_.clear();
    alive_ = 0;
    for (const auto& block : blocks_) alive_ += block->count;
    if (is_whole) peak_ = max(peak_, alive_);
}

}  // namespace mote
