#pragma once

#include <deque>

#include "core/particles/dynamics.hpp"

namespace mote {

/// Lets an integrator, which works a block at a time, feel forces that join blocks. It is run
/// again and again over one step. Each run is given the pulls that are known, and leaves the motion
/// for which it wants the next; that is found for all blocks together.
class StagedForces : public ForceEvaluator {
public:
    ForceNeeds needs() const override { return {.position = true, .velocity = true, .time = true}; }

    const ForceAccumulator& evaluate(const MotionState& motion, const Substep& /*step*/, double fraction,
                                     ForceAccumulator& /*storage*/) override {
        if (asked_ < known_) return pulls_[asked_++];
        if (asked_++ == known_) {
            wanted = motion;
            wanted_fraction = fraction;
        }
        return pulls_[0];
    }

    void begin_step(const MotionState& motion) {
        known_ = 0;
        wanted = motion;
        wanted_fraction = 0;
    }
    /// Room for the pull on `wanted`.
    ForceAccumulator& add_stage() { return ++known_ > pulls_.size() ? pulls_.emplace_back() : pulls_[known_ - 1]; }
    void begin_run() { asked_ = 0; }

    MotionState wanted;
    double wanted_fraction = 0;

private:
    std::deque<ForceAccumulator> pulls_;
    std::size_t known_ = 0, asked_ = 0;
};

}  // namespace mote
