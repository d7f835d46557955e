#include "sim/particles/free_solver.hpp"

namespace mote {

Solver::SpawnEvents FreeSolver::advance_frame(const FrameSteps& steps) {
    SpawnEvents spawn_events;
    spawn_events.push_back(pool_.advance_existing(steps));
    if (!pool_.has_cap())
        spawn_events.push_back(pool_.advance_wave(pool_.spawn_scheduler().schedule_own(pool_.emitter(), steps), steps));
    return spawn_events;
}

}  // namespace mote
