// Loads the particles and solvers from a checkpoint of format 1. That is one stream without names: each emitter's pool
// followed by its springs, and then the matter. A pool there also holds the columns of cloth and of matter.

#include "sim/mpm/mpm_columns.hpp"
#include "sim/mpm/mpm_solver.hpp"
#include "sim/particles/serialization.hpp"
#include "sim/simulation.hpp"
#include "sim/springs/spring_solver.hpp"

namespace mote {

void Simulation::load_format_1(Archive& archive) {
    Solver* matter = nullptr;
    for (std::size_t i = 0; i < pools_.size(); ++i) {
        pools_[i].load_format_1(archive);
        if (dynamic_cast<MpmSolver*>(owners_[i]) != nullptr) {
            matter = owners_[i];
        } else if (auto* const springs = dynamic_cast<SpringSolver*>(owners_[i])) {
            springs->serialize_emitter(archive, i);
        }
    }
    if (matter != nullptr) matter->serialize(archive);
}

void ParticlePool::load_format_1(Archive& archive) {
    archive(born_, alive_, peak_, particle_steps_);
    spawn_scheduler_.serialize(archive);
    std::vector<std::int32_t> torn_triangles;  // The spring solver finds them again from its torn springs.
    archive.list(torn_triangles);
    blocks_.resize(archive.serialize_value(blocks_.size()));
    for (std::unique_ptr<ParticleBlock>& block : blocks_) {
        if (!archive.has(block)) continue;
        serialize_common_columns(archive, *block);
        if (std::unique_ptr<Vec3Lanes> flow; archive.has(flow)) {
            serialize_lanes(archive, *flow, block->count);
            MpmColumns::of(*block).flow = std::move(flow);
        }
        if (archive.has(block->anchor)) archive.items(block->anchor->data(), block->count);
        const bool has_slots = archive.serialize_value(false);
        if (has_slots) archive(MpmColumns::of(*block).slot);
    }
}

}  // namespace mote
