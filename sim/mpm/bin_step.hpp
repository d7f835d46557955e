#pragma once

#include "sim/mpm/mpm_body.hpp"

namespace mote {

struct MpmStep {
    double begin, seconds;
    double cell_size;
    double collider_travel;
    bool writes_back;  ///< The blocks get their particles' motion.
};

struct KilledPoint {
    std::uint32_t slot;
    Impact impact;  ///< Its time counts from the step's beginning.
};

/// Takes a bin's particles from one step's nodes to the next one's in a single pass: gathers,
/// moves, deforms and scatters them. Those that leave it join `leavers`, or `killed` if an obstacle has done that.
void step_bin(ParticleBin& bin, const MpmBody& mpm_body, const MpmStep& step, MigrationBuffer& outgoing,
              std::vector<KilledPoint>& killed);

}  // namespace mote
