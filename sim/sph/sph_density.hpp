#pragma once

#include "sim/sph/sph_particles.hpp"

namespace mote {

/// How crowded each particle is.
struct SphDensities {
    /// The share of its kernel that particles and walls fill. It is 1 in a liquid at rest, whatever its density.
    Buffer<float> fraction;
    /// The pressure that one Jacobi iteration adds for each unit of compression.
    Buffer<float> relaxation;
};

/// Also completes the contacts, and leaves each particle's cohesion as the value of its place.
SphDensities find_densities(SphParticles& particles);

/// Surface tension is the gradient of an energy that grows with a particle's lack of neighbours. So it conserves
/// momentum, and puts no stress inside the liquid. Neighbours are counted with this kernel, which is flatter than the
/// cubic spline.
struct CohesionKernel {
    /// This makes its integral 1.
    static constexpr float peak = 105 / (32 * std::numbers::pi_v<float> * neighbour_reach * square(neighbour_reach));

    static Float8 value(Float8 q_squared) { return peak * square(reach_left(q_squared)); }
    /// The derivative, divided by the distance.
    static Float8 slope(Float8 q_squared) { return (-4 * peak / square(neighbour_reach)) * reach_left(q_squared); }
};

}  // namespace mote
