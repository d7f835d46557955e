#pragma once

// Motion that is prescribed rather than integrated: forces that carry particles, local space, and
// a final velocity.

#include "sim/particles/block_forces.hpp"
#include "sim/particles/particle_block.hpp"

namespace mote {

/// The mean velocity with which each lane is carried over a step, apart from its own; over a step
/// of no length, that at the moment. `free_end` is where it would otherwise get to.
void find_flow(const BlockForces& forces, const Emitter& emitter, const Substep& step, const MotionState& from,
               const Vec3Lanes& free_end, Vec3Lanes& flow);

/// Steers one step. Obstacles and events meet the sum of a particle's own velocity and the flow,
/// and what obstacles change is its own.
class KinematicMotion {
public:
    KinematicMotion(const BlockForces& forces, const Emitter& emitter, const ParticleBlock& block, const Substep& step)
        : forces_(forces), emitter_(emitter), block_(block), step_(step) {}

    /// Adds the steering to both ends of the integrator's step, and returns the pull that explains the result.
    StepForces add(const StepForces& step_forces, MotionState& from, MotionState& to);
    void remove_flow(MotionState& to) const;

private:
    void approach_final_velocity(const FinalVelocity& goal, MotionState& to);

    const BlockForces& forces_;
    const Emitter& emitter_;
    const ParticleBlock& block_;
    const Substep& step_;
    Vec3Lanes flow_;
    ForceAccumulator mean_;
};

}  // namespace mote
