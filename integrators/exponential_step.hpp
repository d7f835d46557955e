#pragma once

#include "core/math/drag_decay.hpp"
#include "core/particles/dynamics.hpp"
#include "core/simd/kernel.hpp"

namespace mote {

/// Calls `body(lane, decay)` for each lane of a step, over a `fraction` of its length, with the drag rate `drag(lane)`.
/// Most blocks have one rate and one length, and then need one exponential. Call it from inside a MOTE_KERNEL.
template <bool HasOneRate = false, class Drag, class Body>
void for_each_decay(const Substep& step, double fraction, Drag drag, Body body) {
    const LaneRange lanes = step.lanes;
    const double first_rate = drag(lanes.begin);
    const double first_length = step.length[lanes.begin];
    std::size_t different = 0;
    if (step.begins != nullptr) {
        for (std::size_t i = lanes.begin; i < lanes.end; ++i) different += step.length[i] != first_length ? 1 : 0;
    }
    for (std::size_t i = lanes.begin; !HasOneRate && i < lanes.end; ++i) different += drag(i) != first_rate ? 1 : 0;

    if (different == 0) {
        const DragDecay decay = DragDecay::over(fraction * first_length, first_rate);
        MOTE_IVDEP
        for (std::size_t i = lanes.begin; i < lanes.end; ++i) body(i, decay);
    } else {
        MOTE_IVDEP
        for (std::size_t i = lanes.begin; i < lanes.end; ++i)
            body(i, DragDecay::over(fraction * step.length[i], drag(i)));
    }
}

/// Advances a `fraction` of a step exactly as if the forces in `accumulator` held throughout. With `is_uniform` they
/// are the same on all lanes, so only one is read, and the rest of the step stays in the first-level cache.
void exponential_step(const Substep& step, double fraction, const MotionState& from,
                      const ForceAccumulator& accumulator, MotionState& to, bool is_uniform = false);

}  // namespace mote
