#pragma once

// Adaptive time stepping for free particles, by recursive halving. A step is first tried for all of a block's lanes.
// The lanes for which it exceeds a limit on stiffness or drag take it again in two halves, and so on. Each lane's steps
// depend on that lane alone, and halving keeps neighbouring lanes synchronised, so that the parts still vectorise.

#include "sim/particles/stepping/block_collisions.hpp"

namespace mote {

/// No step is divided below this length, in seconds, which is still far above `time_tolerance`.
inline constexpr double min_step = 1e-7;

/// Returns false if a cheap test shows that no lane's step needs dividing.
bool may_need_subdivision(const EmitterPhysics& physics, const Integrator& integrator, const Substep& step);

/// Flags the lanes whose trial step was too long, and returns false if no lane exceeded a limit. `start` must hold the
/// forces at `trial.from` if they include quadratic drag or have unknown stiffness.
bool flag_long_steps(const EmitterPhysics& physics, const Integrator& integrator, const ParticleBlock& block,
                     BlockForces& forces, const TrialStep& trial, const ForceAccumulator& start, LaneFlags& flags);

/// Returns the error for an emitter whose forces need more than `max_steps_per_second`.
Error forces_too_stiff(const Emitter& emitter);

}  // namespace mote
