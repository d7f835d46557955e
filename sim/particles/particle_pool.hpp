#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "sim/emitters/spawn_scheduler.hpp"

namespace mote {

/// The living particles of one emitter; between frames, in order of id.
///
/// A frame goes: `advance_existing`, any number of waves of births, ids from the nursery, `end_frame`.
/// Stepping throws Error if a particle's state is no longer finite in float32, and returns the
/// litters that its events brought, in an order that does not depend on threads.
class ParticlePool {
public:
    /// Chunks of litters, which do not move once made.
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
    /// The most alive on any frame.
    std::uint64_t peak() const { return peak_; }
    std::uint64_t particle_steps() const { return particle_steps_; }

    /// A block's velocities through the world at a frame's time: their own, and that of what carries them.
    Vec3Lanes world_velocities(const ParticleBlock& block, double time) const;

    SpawnEventChunks advance_existing(const FrameSteps& steps);
    /// Gives birth to the nursery's latest batches, and takes them to the end of the frame.
    SpawnEventChunks advance_wave(std::span<const SpawnBatch> wave, const FrameSteps& steps);
    /// For an emitter with a cap: books and steps the births that wait, its own and those that the nursery holds. If
    /// it `is_in_cycle`, only those of the first moment. `reserve_memory` hears the size of each wave before it is
    /// born.
    SpawnEventChunks advance_within_cap(const FrameSteps& steps, bool is_in_cycle,
                                        const std::function<void(double)>& reserve_memory);
    /// `is_whole` is false for a frame's earlier substeps, where those are stepped as frames of their own.
    void end_frame(bool is_whole);

    bool has_cap() const { return emitter_.settings().timing.max_particles.has_value(); }
    /// Whether anything but its lifetime and `kill_at` can end a particle.
    bool can_be_killed() const;
    void serialize(Archive& archive);

    // For a solver that steps the old particles and the emitter's own newborn together, in place
    // of `advance_existing` and the first wave.

    /// All the blocks. Those from `existing_blocks` on hold the frame's births, as they are when born.
    std::span<const std::unique_ptr<ParticleBlock>> open_frame(const FrameSteps& steps);
    std::size_t existing_blocks() const { return existing_blocks_; }
    void close_frame(const FrameSteps& steps, std::uint64_t particle_steps);

    /// For cloth: a mask for each of its points.
    std::vector<std::int32_t>& torn_triangles() { return torn_triangles_; }
    const std::vector<std::int32_t>& torn_triangles() const { return torn_triangles_; }

private:
    /// Adds empty places for a wave, and returns what fills the one at an index.
    std::function<void(std::size_t)> allocate_blocks(std::span<const SpawnBatch> wave);
    void record_occupancy(const ParticleBlock& block, CapOccupancy& taken) const;
    /// The places held by the blocks from `first` on.
    CapOccupancy occupancy_from(std::size_t first, const FrameSteps& steps) const;
    void clear_dead(ParticleBlock& block, double time) const;
    void initialize_block(ParticleBlock& block, std::span<const SpawnBatch> wave, std::uint32_t first,
                          std::uint32_t end) const;
    /// Steps the blocks from `first` on, each just after `prepare(index)`. Adds their particles'
    /// places to `taken` if the emitter has a cap.
    SpawnEventChunks step_blocks(std::size_t first, const FrameSteps& steps,
                                 const std::function<void(std::size_t)>& prepare, CapOccupancy& taken);
    /// Keeps the blocks that it empties as spares.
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
    std::size_t existing_blocks_ = 0;  // Those from before this frame.
    bool has_killed_newborn_ = false;  // Only under a cap: one has died in its first frame, before its lifetime was up.
    std::vector<std::int32_t> torn_triangles_;
    std::uint64_t born_ = 0;
    std::uint64_t alive_ = 0;
    std::uint64_t peak_ = 0;
    std::uint64_t particle_steps_ = 0;
};

}  // namespace mote
