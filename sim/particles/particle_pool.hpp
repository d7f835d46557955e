#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "core/geometry/neighbour_grid.hpp"
#include "sim/emitters/spawn_scheduler.hpp"

namespace mote {

/// The living particles of one emitter, stored in blocks. Between frames they are in order of id.
///
/// A frame calls `advance_existing`, steps any number of waves of births, has the spawn scheduler assign ids, and calls
/// `end_frame`. Stepping throws Error if a particle's state is no longer finite in float32, and returns the spawn
/// events that occurred, in an order that does not depend on threads.
class ParticlePool {
public:
    /// Spawn events in chunks. An event keeps its address once its chunk is complete.
    using SpawnEventChunks = std::vector<std::vector<SpawnEvent>>;

    ParticlePool(Emitter emitter, EmitterPhysics physics)
        : emitter_(std::move(emitter)), physics_(std::move(physics)) {}

    const Emitter& emitter() const { return emitter_; }
    EmitterPhysics& physics() { return physics_; }
    const EmitterPhysics& physics() const { return physics_; }
    const std::vector<std::unique_ptr<ParticleBlock>>& blocks() const { return blocks_; }
    SpawnScheduler& spawn_scheduler() { return spawn_scheduler_; }
    const SpawnScheduler& spawn_scheduler() const { return spawn_scheduler_; }
    std::uint64_t born() const { return born_; }
    std::uint64_t alive() const { return alive_; }
    /// Returns the largest number of particles alive on any frame.
    std::uint64_t peak() const { return peak_; }
    std::uint64_t particle_steps() const { return particle_steps_; }

    /// Returns a block's world-space velocities at a frame's time: each particle's own plus the flow that carries it.
    Vec3Lanes world_velocities(const ParticleBlock& block, double time) const;

    SpawnEventChunks advance_existing(const FrameSteps& steps);
    /// Creates the particles of the spawn scheduler's latest batches, and steps them to the end of the frame.
    SpawnEventChunks advance_wave(std::span<const SpawnBatch> wave, const FrameSteps& steps);
    /// Schedules and steps a capped emitter's pending births, both its own and deferred children. If `is_in_cycle`, it
    /// takes only those at the earliest time. `charge_memory_budget` is called with the size of each wave before the
    /// wave is born.
    SpawnEventChunks advance_within_cap(const FrameSteps& steps, bool is_in_cycle,
                                        const std::function<void(double)>& charge_memory_budget);
    /// `is_whole` is false for a frame's earlier substeps, where those are stepped as frames of their own.
    void end_frame(bool is_whole);

    /// Runs `each_step` on all the particles, after the `end_frame` of a substep. It then opens a frame of no length,
    /// for the children of the script's events. Any emitter may get those, so one with no script only opens the frame.
    SpawnEventChunks run_waiting_script(const FrameSteps& substep, const NeighbourGrid* neighbours);

    /// Gives the particles whose ids are `first_new_id` or more the ids that `ranges` hold for their keys. Any that is
    /// not listed is removed.
    void adopt_ids(std::uint64_t first_new_id, std::span<const IdRange> ranges);

    bool has_cap() const { return emitter_.settings().timing.max_particles.has_value(); }
    /// True if anything but its lifetime and `kill_at` can end a particle's life.
    bool can_be_killed() const;
    void serialize(Archive& archive);
    void load_format_1(Archive& archive);

    // A solver that steps the existing particles and the emitter's own newborns together calls the functions below,
    // instead of `advance_existing` and the first `advance_wave`.

    /// Returns all the blocks. Those from `existing_blocks()` on hold the frame's births, in their initial state.
    std::span<const std::unique_ptr<ParticleBlock>> open_frame(const FrameSteps& steps);
    std::size_t existing_blocks() const { return existing_blocks_; }
    /// Keeps a spawn event for the next `open_frame`, whose births then include its children.
    void await_children(const SpawnEvent& spawn_event) { awaited_.push_back(spawn_event); }
    void close_frame(const FrameSteps& steps, std::uint64_t particle_steps);

private:
    /// Appends empty blocks for a wave, and returns a function that initialises the block at an index.
    std::function<void(std::size_t)> allocate_blocks(std::span<const SpawnBatch> wave);
    void record_occupancy(const ParticleBlock& block, CapOccupancy& taken) const;
    /// Returns the slots under the cap that the blocks from `first` on occupy.
    CapOccupancy occupancy_from(std::size_t first, const FrameSteps& steps) const;
    void clear_dead(ParticleBlock& block, double time) const;
    void initialize_block(ParticleBlock& block, std::span<const SpawnBatch> wave, std::uint32_t first,
                          std::uint32_t end) const;
    /// Steps the blocks from `first` on, each just after `prepare(index)`. If the emitter has a cap, the slots that
    /// their particles occupy are added to `taken`.
    SpawnEventChunks step_blocks(std::size_t first, const FrameSteps& steps,
                                 const std::function<void(std::size_t)>& prepare, CapOccupancy& taken);
    /// Compacts the blocks from `first` on, and moves the empty ones to `free_blocks_`.
    void repack(std::size_t first);
    /// Moves the last block's particles into the one before, if they fit, so that many small waves take few blocks.
    void join_last_blocks();
    void sort_newborn();
    std::unique_ptr<ParticleBlock> take_free_block();

    Emitter emitter_;
    EmitterPhysics physics_;
    SpawnScheduler spawn_scheduler_;
    std::vector<std::unique_ptr<ParticleBlock>> blocks_;  // None is empty between frames.
    std::vector<std::unique_ptr<ParticleBlock>> free_blocks_;
    std::vector<SpawnEvent> awaited_;
    std::size_t existing_blocks_ = 0;  // The number of blocks that predate this frame.
    // True if, under a cap, a particle was killed in its first frame, before its lifetime was up.
    bool has_killed_newborn_ = false;
    std::uint64_t born_ = 0;
    std::uint64_t alive_ = 0;
    std::uint64_t peak_ = 0;
    std::uint64_t particle_steps_ = 0;
};

}  // namespace mote
