#include "sim/particles/particle_list.hpp"

#include "core/runtime/parallel.hpp"

namespace mote {

Buffer<ParticleRef> list_particles(std::span<const ParticlePool> pools,
                                   const std::function<bool(const Emitter&)>& is_chosen) {
    std::vector<std::pair<ParticleRef, std::size_t>> firsts;
    std::size_t count = 0;
    for (std::uint32_t pool = 0; pool < pools.size(); ++pool) {
        if (!is_chosen(pools[pool].emitter())) continue;
        for (const auto& block : pools[pool].blocks())
            firsts.emplace_back(ParticleRef{block.get(), 0, pool}, std::exchange(count, count + block->count));
    }
    Buffer<ParticleRef> particles(count);
    parallel_for(firsts.size(), [&](std::size_t i) {
        for (ParticleRef particle = firsts[i].first; particle.lane < particle.block->count; ++particle.lane)
            particles[firsts[i].second + particle.lane] = particle;
    });
    return particles;
}

}  // namespace mote
