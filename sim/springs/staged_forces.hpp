#pragma once

#include <deque>

#include "core/particles/dynamics.hpp"

namespace mote {

/// Lets an integrator, which works on one block at a time, use forces that couple blocks. The integrator is run once
/// per stage over the same step. Each run replays the forces of the stages already known, and leaves in `wanted` the
/// state at which it needs the next. The solver then evaluates that stage for all blocks together.
class StagedForces : public ForceEvaluator {
public:
    ForceNeeds needs() const override { return {.position = true, .velocity = true, .time = true}; }

    const ForceAccumulator& evaluate(const MotionState& motion, const Substep& /*step*/, double fraction,
                                     ForceAccumulator& /*storage*/) override {
        if (asked_ < known_) return accumulators_[asked_++];
        if (asked_++ == known_) {
            wanted = motion;
            wanted_fraction = fraction;
        }
        return accumulators_[0];
    }

    void begin_step(const MotionState& motion) {
        known_ = 0;
        wanted = motion;
        wanted_fraction = 0;
    }
    /// Adds a stage, and returns the accumulator to fill with the forces at `wanted`.
    ForceAccumulator& add_stage() {
        return ++known_ > accumulators_.size() ? accumulators_.emplace_back() : accumulators_[known_ - 1];
    }
    void begin_run() { asked_ = 0; }

    MotionState wanted;
    double wanted_fraction = 0;

private:
    std::deque<ForceAccumulator> accumulators_;
    std::size_t known_ = 0, asked_ = 0;
};

}  // namespace mote
