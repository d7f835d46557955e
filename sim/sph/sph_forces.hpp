#pragma once

#include "sim/sph/sph_particles.hpp"

namespace mote {

/// Returns the velocities after surface tension, adhesion, friction, viscosity and a first guess at the pressure. That
/// guess is the value of each velocity, and stays so. The value of each place must be its cohesion.
Buffer<SphVector> apply_forces(SphParticles& particles, const Buffer<SphVector>& velocities);

}  // namespace mote
