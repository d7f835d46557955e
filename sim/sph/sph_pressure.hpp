#pragma once

#include "sim/sph/sph_density.hpp"

namespace mote {

/// Finds displacements that relieve compression, and that move particles out to a radius from the walls. They change no
/// velocity, so particles that start too close part quietly. The walls' gaps are updated. `shifts` must hold zeros, or
/// small nudges.
void find_shifts(SphParticles& particles, const SphDensities& densities, Buffer<SphVector>& shifts);

/// Returns the velocities under which no particle is compressed in the step, each with its pressure as its value. Each
/// of `free` is a velocity without that constraint, under the pressure that is its value.
Buffer<SphVector> solve_pressure(SphParticles& particles, const SphDensities& densities, const Buffer<SphVector>& free);

}  // namespace mote
