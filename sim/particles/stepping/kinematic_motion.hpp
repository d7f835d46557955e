#pragma once

// Kinematic motion is prescribed rather than integrated. It comes from forces that advect particles, from local space,
// and from a final velocity.

#include "sim/particles/particle_block.hpp"
#include "sim/particles/stepping/block_forces.hpp"

namespace mote {

/// Computes the flow: the mean velocity with which advecting forces and local space carry each lane over a step, in
/// addition to its own. For a step of zero length, the flow is the instantaneous velocity. `free_end` is where each
/// lane would end without it.
void find_flow(const BlockForces& forces, const Emitter& emitter, const Substep& step, const MotionState& from,
               const Vec3Lanes& free_end, Vec3Lanes& flow);

/// Applies kinematic motion to one step. Colliders and events see the sum of a particle's own velocity and the flow.
/// Any change that a collider makes goes into the particle's own velocity.
class KinematicMotion {
public:
    KinematicMotion(const BlockForces& forces, const Emitter& emitter, const ParticleBlock& block, const Substep& step)
        : forces_(forces), emitter_(emitter), block_(block), step_(step) {}

    /// Adds the kinematic motion to both ends of the integrator's step, and returns the mean forces that would give the
    /// result.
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
