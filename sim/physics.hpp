#pragma once

#include <cstdint>
#include <vector>

#include "forces/force.hpp"
#include "integrators/integrator.hpp"
#include "sim/colliders/obstacle.hpp"

namespace mote {

/// What acts on the particles of one emitter.
struct Physics {
    struct SeededForce {
        const Force* force;
        std::uint64_t seed;
    };

    Integrator integrator{};
    std::vector<SeededForce> forces;
    ForceNeeds needs;
    std::vector<const Obstacle*> obstacles;
};

}  // namespace mote
