#pragma once

#include "core/geometry/neighbour_grid.hpp"
#include "sim/particles/particle_pool.hpp"

namespace mote {

/// A particle in its block, with the index of its pool.
struct ParticleRef {
    ParticleBlock* block;
    std::uint32_t lane, pool;

    Vec3 position() const { return block->motion.position[lane]; }
    Vec3 velocity() const { return block->motion.velocity[lane]; }
};

/// Lists the particles of the chosen pools, between two frames or substeps.
Buffer<ParticleRef> list_particles(std::span<const ParticlePool> pools,
                                   const std::function<bool(const Emitter&)>& is_chosen);

}  // namespace mote
