#pragma once

#include <span>
#include <vector>

#include "sim/block.hpp"
#include "sim/block_collisions.hpp"
#include "sim/block_forces.hpp"
#include "sim/physics.hpp"

namespace mote {

/// The substeps that lead up to one frame.
struct FrameSteps {
    std::vector<double> boundaries;  ///< One more than there are steps.
    double length;                   ///< Of each, free of the rounding in the boundaries.

    std::size_t count() const { return boundaries.size() - 1; }
    double end() const { return boundaries.back(); }
};

/// Takes one block through all the substeps of a frame while it is in the cache. Each lane's
/// result depends on that lane alone, never on its neighbours or on the thread.
class BlockStepper {
public:
    /// The children of the block's events are added to `litters`.
    BlockStepper(const Physics& physics, const Emitter& emitter, Block& block, std::vector<Litter>& litters);

    /// All of a new block's particles are born during these steps. Returns the particle-steps taken.
    std::uint64_t run(const FrameSteps& steps, bool is_new);

private:
    void admit(const Step& step);
    void take_step(const Step& step, bool has_start);
    void advance(const Step& step, bool has_start);
    void interact(const Stride& stride);
    std::uint64_t count_living(std::size_t lanes, double time) const;

    const Physics& physics_;
    const Emitter& emitter_;
    Block& block_;
    BlockForces forces_;
    EventWatcher events_;
    BlockCollisions collisions_;
    bool carries_pull_;  // The pull at one step's end serves as the next one's start.

    Lanes<double> length_;
    Motion spare_motion_;
    std::array<Pull, 2> pulls_;
    Motion* from_ = &block_.motion;
    Motion* to_ = &spare_motion_;
    Pull* start_ = pulls_.data();
    Pull* end_ = &pulls_[1];
};

}  // namespace mote
