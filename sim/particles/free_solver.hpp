#pragma once

#include "sim/solver.hpp"

namespace mote {

/// Steps an emitter whose particles do not feel one another, with the scene's integrator and swept collisions (see
/// BlockStepper). It takes each block through a whole frame while the block is in the cache.
class FreeSolver : public Solver {
public:
    explicit FreeSolver(ParticlePool& pool) : pool_(pool) {}

    std::string_view subject() const override { return "particles"; }
    bool owns(std::size_t emitter) const override { return emitter == pool_.emitter().index(); }

    SpawnEvents advance_frame(const FrameSteps& steps) override;
    bool defers_capped_births() const override { return true; }

private:
    ParticlePool& pool_;
};

}  // namespace mote
