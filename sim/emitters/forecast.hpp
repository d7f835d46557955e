#pragma once

// What can be told of a simulation before its first step.

#include "core/params/diagnostics.hpp"
#include "sim/particles/particle_pool.hpp"
#include "sim/world.hpp"

namespace mote {

/// For `count` particles, weighed as `bytes_per_particle`, which do not fit the memory limit.
Error too_many_particles(const Emitter& emitter, double count);

/// Adds an error if by that frame the emitters' own births are sure to outgrow the memory limit or the ids.
void forecast_size(const World& world, std::span<const ParticlePool> pools, int last_frame, Diagnostics& diagnostics);

/// Of emitters that will show nothing, and of events that cannot happen.
std::vector<Diagnostic> warn_of_inactive_emitters(const World& world, std::span<const ParticlePool> pools);

}  // namespace mote
