#pragma once

// Motion that is prescribed rather than integrated: forces that carry particles, local space, and
// a final velocity.

#include "sim/block.hpp"
#include "sim/block_forces.hpp"

namespace mote {

/// The mean velocity with which each lane is carried over a step, apart from its own; over a step
/// of no length, that at the moment. `free_end` is where it would otherwise get to.
void find_flow(const BlockForces& forces, const Emitter& emitter, const Step& step, const Motion& from,
               const Vec3Lanes& free_end, Vec3Lanes& flow);

/// Steers one step. Obstacles and events meet the sum of a particle's own velocity and the flow,
/// and what obstacles change is its own.
class Steering {
public:
    Steering(const BlockForces& forces, const Emitter& emitter, const Block& block, const Step& step)
        : forces_(forces), emitter_(emitter), block_(block), step_(step) {}

    /// Adds the steering to both ends of the integrator's step, and returns the pull that explains the result.
    StepPulls add(const StepPulls& pulls, Motion& from, Motion& to);
    void remove_flow(Motion& to) const;

private:
    void approach_final_velocity(const FinalVelocity& goal, Motion& to);

    const BlockForces& forces_;
    const Emitter& emitter_;
    const Block& block_;
    const Step& step_;
    Vec3Lanes flow_;
    Pull mean_;
};

}  // namespace mote
