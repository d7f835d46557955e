#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "sim/block_stepper.hpp"

namespace mote {

/// The living particles of one emitter, in order of birth and so of id.
class Population {
public:
    Population(Emitter emitter, Physics physics) : emitter_(std::move(emitter)), physics_(std::move(physics)) {}

    const Emitter& emitter() const { return emitter_; }
    const std::vector<std::unique_ptr<Block>>& blocks() const { return blocks_; }
    std::uint64_t born() const { return born_; }
    std::uint64_t alive() const { return alive_; }
    std::uint64_t particle_steps() const { return particle_steps_; }

    /// A block's velocities through the world at a frame's time: their own, and that of what carries them.
    Vec3Lanes world_velocities(const Block& block, double time) const;

    /// Books `count` births in a step of the coming frame, with ids from `first_id` on.
    void book_births(std::size_t step, std::uint64_t count, std::int32_t first_id);

    /// Gives birth as booked, steps, and removes the dead. Throws Error if a particle's state is
    /// no longer finite in float32.
    void advance(const FrameSteps& steps);

private:
    struct Booking {
        std::size_t step;
        std::uint64_t first_serial;
        std::int32_t first_id;
    };

    void give_birth(Block& block, std::uint64_t first_serial, std::size_t count, const FrameSteps& steps) const;
    /// Steps the blocks from `first` on, each just after `prepare(index)`.
    void step_blocks(std::size_t first, const FrameSteps& steps, const std::function<void(std::size_t)>& prepare);
    /// Returns the blocks that it emptied.
    std::vector<std::unique_ptr<Block>> repack();

    Emitter emitter_;
    Physics physics_;
    std::vector<std::unique_ptr<Block>> blocks_;  // None is empty between frames.
    std::vector<Booking> bookings_;
    std::uint64_t born_ = 0;  // Includes the booked.
    std::uint64_t alive_ = 0;
    std::uint64_t particle_steps_ = 0;
};

}  // namespace mote
