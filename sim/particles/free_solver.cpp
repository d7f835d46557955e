#include "sim/particles/free_solver.hpp"

#include <atomic>

#include "core/runtime/parallel.hpp"

namespace mote {

Solver::SpawnEvents FreeSolver::advance_frame(const FrameSteps& steps) {
    SpawnEvents spawn_events;
    spawn_events.push_back(pool_.advance_existing(steps));
    if (!pool_.has_cap())
        spawn_events.push_back(pool_.advance_wave(pool_.spawn_scheduler().schedule_own(pool_.emitter(), steps), steps));
    return spawn_events;
}

void FreeSolver::begin_frame(const FrameSteps& steps) {
    const std::span<const std::unique_ptr<ParticleBlock>> blocks = pool_.open_frame(steps);
    spawn_events_.assign(blocks.size(), {});
    steppers_.resize(blocks.size());
    parallel_for(blocks.size(), [&](std::size_t i) {
        steppers_[i] = std::make_unique<BlockStepper>(pool_.physics(), pool_.emitter(), *blocks[i], spawn_events_[i]);
        steppers_[i]->begin(i >= pool_.existing_blocks());
    });
}

void FreeSolver::substep(const FrameSteps& steps, std::size_t index) {
    parallel_for(steppers_.size(), [&](std::size_t i) {
        steppers_[i]->step(steps.boundaries[index], steps.boundaries[index + 1], steps.length);
    });
}

Solver::SpawnEvents FreeSolver::end_frame(const FrameSteps& steps) {
    std::atomic<std::uint64_t> particle_steps = 0;
    parallel_for(steppers_.size(), [&](std::size_t i) { particle_steps += steppers_[i]->finish(); });
    steppers_.clear();
    pool_.close_frame(steps, particle_steps);
    SpawnEvents spawn_events;
    spawn_events.push_back(std::exchange(spawn_events_, {}));
    return spawn_events;
}

}  // namespace mote
