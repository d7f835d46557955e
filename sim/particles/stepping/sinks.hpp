#pragma once

#include "sim/particles/emitter_physics.hpp"
#include "sim/particles/stepping/block_collisions.hpp"
#include "sim/particles/stepping/block_forces.hpp"

namespace mote {

/// Ends the life of each particle whose path over a step enters a force's sink, at the time that it does.
void kill_in_sinks(const EmitterPhysics& physics, const BlockForces& forces, const TrialStep& trial_step,
                   ParticleBlock& block, const std::function<std::vector<PathSegment>(std::size_t lane)>& path_of);

}  // namespace mote
