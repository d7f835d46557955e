#pragma once

#include "sim/particles/particle_block.hpp"

namespace mote {

/// The slot of a particle that has no material point on the grid yet.
inline constexpr std::uint32_t no_slot = ~0U;

/// What the MPM solver keeps for each particle of a block.
struct MpmColumns : SolverColumns {
    /// The particle's index among its pool's lanes, as its material point last recorded it.
    Lanes<std::uint32_t> slot;
    /// The part of the particle's velocity with which forces carry it; null unless some force does.
    std::unique_ptr<Vec3Lanes> flow;

    MpmColumns() { slot.fill(no_slot); }

    /// Returns the columns of a block of an MPM emitter, adding them if it has none.
    static MpmColumns& of(ParticleBlock& block) {
        if (!block.solver_columns) block.solver_columns = std::make_unique<MpmColumns>();
        return static_cast<MpmColumns&>(*block.solver_columns);
    }

    std::unique_ptr<SolverColumns> make_blank() const override { return std::make_unique<MpmColumns>(); }

    void copy_lane(std::size_t to, const SolverColumns* source, std::size_t from) override {
        const auto* const other = static_cast<const MpmColumns*>(source);
        slot[to] = other != nullptr ? other->slot[from] : no_slot;
        const bool has_flow = other != nullptr && other->flow;
        if (has_flow && !flow) flow = std::make_unique<Vec3Lanes>();
        if (flow) flow->set(to, has_flow ? (*other->flow)[from] : Vec3{});
    }
};

}  // namespace mote
