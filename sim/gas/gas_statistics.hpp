#pragma once

#include <cstdint>

namespace mote {

/// The work that a gas has done so far.
struct GasStatistics {
    std::uint64_t steps = 0;
    std::uint64_t voxel_steps = 0;
    std::uint64_t peak_voxels = 0;
    std::uint64_t most_divisions = 0;  ///< The most steps that a substep was divided into.
    std::uint64_t solves = 0;
    std::uint64_t iterations = 0;  ///< This is the sum over all the pressure solves.
};

}  // namespace mote
