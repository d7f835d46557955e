#pragma once

#include "sim/mpm/substance.hpp"

namespace mote {

struct MpmStep {
    double begin, seconds;
    double cell_size;
    double wall_travel;
    bool reports;  ///< The blocks get their particles' motion.
};

struct Casualty {
    std::uint32_t seat;
    Impact impact;  ///< Its time counts from the step's beginning.
};

/// Takes a bin's particles from one step's nodes to the next one's in a single pass: gathers,
/// moves, deforms and scatters them. Those that leave it join `leavers`, or `killed` if an obstacle has done that.
void step_bin(Bin& bin, const Substance& substance, const MpmStep& step, Convoy& leavers,
              std::vector<Casualty>& killed);

}  // namespace mote
