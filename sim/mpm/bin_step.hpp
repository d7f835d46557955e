#pragma once

#include "sim/mpm/mpm_body.hpp"

namespace mote {

/// The parameters of one MPM time step. `collider_travel` bounds how far any collider moves during it, in metres.
struct MpmStep {
    double begin, seconds;
    double cell_size;
    double collider_travel;
    bool writes_back;  ///< True if the step copies positions and velocities back to the particle blocks.
};

/// A material point that a collider has killed during a step.
struct KilledPoint {
    std::uint32_t slot;
    Impact impact;  ///< Its time counts from the step's beginning.
};

/// Advances a bin by one step in a single fused pass: grid-to-particle transfer, advection, stress update and
/// particle-to-grid transfer. Points that leave the bin join `outgoing`, or `killed` if a collider killed them.
void step_bin(ParticleBin& bin, const MpmBody& mpm_body, const MpmStep& step, MigrationBuffer& outgoing,
              std::vector<KilledPoint>& killed);

}  // namespace mote
