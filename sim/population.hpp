#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "sim/nursery.hpp"

namespace mote {

/// The living particles of one emitter; between frames, in order of id.
///
/// A frame goes: `advance_old`, any number of waves of births, ids from the nursery, `end_frame`.
/// Stepping throws Error if a particle's state is no longer finite in float32, and returns the
/// litters that its events brought, in an order that does not depend on threads.
class Population {
public:
    /// Chunks of litters, which do not move once made.
    using Litters = std::vector<std::vector<Litter>>;

    Population(Emitter emitter, Physics physics) : emitter_(std::move(emitter)), physics_(std::move(physics)) {}

    const Emitter& emitter() const { return emitter_; }
    Physics& physics() { return physics_; }
    const Physics& physics() const { return physics_; }
    const std::vector<std::unique_ptr<Block>>& blocks() const { return blocks_; }
    Nursery& nursery() { return nursery_; }
    const Nursery& nursery() const { return nursery_; }
    std::uint64_t born() const { return born_; }
    std::uint64_t alive() const { return alive_; }
    /// The most alive on any frame.
    std::uint64_t peak() const { return peak_; }
    std::uint64_t particle_steps() const { return particle_steps_; }

    /// A block's velocities through the world at a frame's time: their own, and that of what carries them.
    Vec3Lanes world_velocities(const Block& block, double time) const;

    Litters advance_old(const FrameSteps& steps);
    /// Gives birth to the nursery's latest batches, and takes them to the end of the frame.
    Litters advance_wave(std::span<const Batch> wave, const FrameSteps& steps);
    /// For an emitter with a cap: books and steps the births that wait, its own and those that the nursery holds. If
    /// it `is_in_cycle`, only those of the first moment. `make_room` hears the size of each wave before it is born.
    Litters advance_within_cap(const FrameSteps& steps, bool is_in_cycle, const std::function<void(double)>& make_room);
    /// `is_whole` is false for a frame's earlier substeps, where those are stepped as frames of their own.
    void end_frame(bool is_whole);

    bool has_cap() const { return emitter_.settings().timing.max_particles.has_value(); }
    /// Whether anything but its lifetime and `kill_at` can end a particle.
    bool can_be_killed() const;
    void keep(Archive& archive);

    // For a solver that steps the old particles and the emitter's own newborn together, in place
    // of `advance_old` and the first wave.

    /// All the blocks. Those from `old_blocks` on hold the frame's births, as they are when born.
    std::span<const std::unique_ptr<Block>> open_frame(const FrameSteps& steps);
    std::size_t old_blocks() const { return old_blocks_; }
    void close_frame(const FrameSteps& steps, std::uint64_t particle_steps);

    /// For cloth: a mask for each of its points.
    std::vector<std::int32_t>& torn_triangles() { return torn_triangles_; }
    const std::vector<std::int32_t>& torn_triangles() const { return torn_triangles_; }

private:
    /// Adds empty places for a wave, and returns what fills the one at an index.
    std::function<void(std::size_t)> make_room_for(std::span<const Batch> wave);
    void note_places(const Block& block, Occupancy& taken) const;
    /// The places held by the blocks from `first` on.
    Occupancy places_taken(std::size_t first, const FrameSteps& steps) const;
    void clear_dead(Block& block, double time) const;
    void give_birth(Block& block, std::span<const Batch> wave, std::uint32_t first, std::uint32_t end) const;
    /// Steps the blocks from `first` on, each just after `prepare(index)`. Adds their particles'
    /// places to `taken` if the emitter has a cap.
    Litters step_blocks(std::size_t first, const FrameSteps& steps, const std::function<void(std::size_t)>& prepare,
                        Occupancy& taken);
    /// Keeps the blocks that it empties as spares.
    void repack(std::size_t first);
    /// Moves the last block's particles into the one before, if they fit, so that many small waves take few blocks.
    void join_last_blocks();
    void sort_newborn();
    std::unique_ptr<Block> take_spare();

    Emitter emitter_;
    Physics physics_;
    Nursery nursery_;
    std::vector<std::unique_ptr<Block>> blocks_;  // None is empty between frames.
    std::vector<std::unique_ptr<Block>> spares_;
    std::size_t old_blocks_ = 0;       // Those from before this frame.
    bool has_killed_newborn_ = false;  // Only under a cap: one has died in its first frame, before its lifetime was up.
    std::vector<std::int32_t> torn_triangles_;
    std::uint64_t born_ = 0;
    std::uint64_t alive_ = 0;
    std::uint64_t peak_ = 0;
    std::uint64_t particle_steps_ = 0;
};

}  // namespace mote
