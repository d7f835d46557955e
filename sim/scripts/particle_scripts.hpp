#pragma once

#include "core/geometry/neighbour_grid.hpp"
#include "sim/events/event_recorder.hpp"
#include "sim/particles/emitter_physics.hpp"

namespace mote {

/// Fills the stored attributes of a block of newborns, and runs `at_birth` on them. `parents` holds the event that has
/// spawned each, or null.
void run_birth_script(const Emitter& emitter, const EmitterPhysics& physics, ParticleBlock& block,
                      const Lanes<const SpawnEvent*>& parents);

/// One run of an emitter's `each_step`, on particles that have moved from `begin` to `end`.
struct ScriptedStep {
    MotionState& motion;
    LaneRange lanes;
    double begin, end;
    const NeighbourGrid* neighbours = nullptr;
    bool has_births = true;  ///< False if all the lanes were born by `begin`.
};

void run_step_script(const Emitter& emitter, const EmitterPhysics& physics, ParticleBlock& block, EventRecorder& events,
                     const ScriptedStep& step);

/// True if the emitter's `each_step` must wait until all particles have taken the substep. Otherwise each block runs it
/// alone.
inline bool waits_for_all_particles(const EmitterSettings& settings) {
    return settings.each_step && (settings.is_coupled() || settings.each_step.has(Op::neighbours));
}

}  // namespace mote
