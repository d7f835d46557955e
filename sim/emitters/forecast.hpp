#pragma once

// These checks predict a simulation's size, and its inactive emitters, before the first step.

#include "core/params/diagnostics.hpp"
#include "sim/particles/particle_pool.hpp"
#include "sim/world.hpp"

namespace mote {

/// Returns the error for `count` particles, of `bytes_per_particle` each, that exceed the memory limit.
Error too_many_particles(const Emitter& emitter, double count);

/// Adds an error if, by `last_frame`, the emitters' own births or their events are certain to exceed the memory limit
/// or the range of ids.
void forecast_size(const World& world, std::span<const ParticlePool> pools, int last_frame, Diagnostics& diagnostics);

/// Returns warnings about emitters that will show nothing, and about events that cannot happen.
std::vector<Diagnostic> warn_of_inactive_emitters(const World& world, std::span<const ParticlePool> pools);

}  // namespace mote
