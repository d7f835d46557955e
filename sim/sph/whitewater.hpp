#pragma once

#include "sim/solver.hpp"

namespace mote {

// Whitewater after Ihmsen et al. 2012, "Unified spray, foam and bubbles for particle-based fluids". It reads the
// particles of all liquids and water between substeps, whatever solves them, and does not act on them.

/// The hidden attribute that is 1 while a particle is foam or a bubble. It then feels no force.
inline constexpr std::string_view afloat_attribute = "is afloat";

/// Returns the world in which each emitter that a `whitewater` names has `afloat_attribute`, and by default inherits
/// its parent's velocity.
World with_whitewater(World world);

/// Returns the births of whitewater at the end of a substep. Each pool must have opened a frame of no length.
ParticlePool::SpawnEventChunks spawn_whitewater(std::span<const ParticlePool> pools, const FrameSteps& substep);

/// Gives foam and bubbles their velocities for the substep that begins, and sets spray free.
void carry_whitewater(std::span<const ParticlePool> pools, const FrameSteps& substep);

}  // namespace mote
