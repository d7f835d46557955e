#pragma once

#include "sim/particles/block_stepper.hpp"
#include "sim/solver.hpp"

namespace mote {

/// Steps an emitter whose particles do not feel one another, with the scene's integrator and swept collisions (see
/// BlockStepper). On its own, it takes each block through a whole frame while the block is in the cache. When it shares
/// substeps, it keeps a stepper for each block instead, and reaches the same positions.
class FreeSolver : public Solver {
public:
    explicit FreeSolver(ParticlePool& pool) : pool_(pool) {}

    std::string_view subject() const override { return "particles"; }
    bool owns(std::size_t emitter) const override { return emitter == pool_.emitter().index(); }

    void begin_frame(const FrameSteps& steps) override;
    void substep(const FrameSteps& steps, std::size_t index) override;
    SpawnEvents end_frame(const FrameSteps& steps) override;

    SpawnEvents advance_frame(const FrameSteps& steps) override;
    bool defers_capped_births() const override { return true; }

private:
    ParticlePool& pool_;

    // These last from `begin_frame` to `end_frame`, and have an entry for each block.
    ParticlePool::SpawnEventChunks spawn_events_;
    std::vector<std::unique_ptr<BlockStepper>> steppers_;
};

}  // namespace mote
