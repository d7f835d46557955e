#pragma once

// Adaptive steps for free particles. A step is first tried for all of a block's lanes. Those for which it proves too
// long take it again in two halves, and so on. Each lane's steps depend on that lane alone, and the halving keeps
// neighbouring lanes in step, so that the parts still run in vectors.

#include "sim/particles/block_collisions.hpp"

namespace mote {

/// No step is divided below this, in seconds, which is still far above the tolerance of times.
inline constexpr double min_step = 1e-7;

/// A quick test of whether any lane's step could be too long.
bool may_need_subdivision(const EmitterPhysics& physics, const Integrator& integrator, const Substep& step);

/// Flags the lanes whose trial step was too long, and returns whether there are any. `start` is the pull on the
/// stride's `from`, if the forces have quadratic drag or unknown stiffness.
bool flag_long_steps(const EmitterPhysics& physics, const Integrator& integrator, const ParticleBlock& block,
                     BlockForces& forces, const TrialStep& trial, const ForceAccumulator& start, LaneFlags& flags);

/// For an emitter whose forces need more than `max_steps_per_second`.
Error forces_too_stiff(const Emitter& emitter);

}  // namespace mote
