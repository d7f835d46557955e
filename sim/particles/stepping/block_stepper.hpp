#pragma once

#include <span>
#include <vector>

#include "core/simd/prefetch.hpp"
#include "sim/particles/emitter_physics.hpp"
#include "sim/particles/particle_block.hpp"
#include "sim/particles/stepping/block_collisions.hpp"
#include "sim/particles/stepping/block_forces.hpp"

namespace mote {

/// The substeps that lead up to one frame.
struct FrameSteps {
    std::vector<double> boundaries;  ///< The times at which substeps begin and end; one more than there are substeps.
    double length;                   ///< The length of each substep in seconds, free of the rounding in `boundaries`.

    std::size_t count() const { return boundaries.size() - 1; }
    double end() const { return boundaries.back(); }
};

/// Takes one block through all the substeps of a frame while the block is in the CPU cache.
///
/// Each substep runs the scene's integrator, halves the step for the lanes that need it (see adaptive_step.hpp), and
/// then applies kinematic motion, collisions, sinks, events and the emitter's script, in that order. A particle born
/// within a substep is stepped from its exact birth time. Each lane's result depends on that lane alone, never on its
/// neighbours or on the thread.
class BlockStepper {
public:
    /// The block's spawn events are appended to `spawn_events`.
    BlockStepper(const EmitterPhysics& physics, const Emitter& emitter, ParticleBlock& block,
                 std::vector<SpawnEvent>& spawn_events);

    /// Runs all the substeps, and returns the particle-steps taken. If `is_new`, all of the block's particles are born
    /// during them. The `next` block, if there is one, is prefetched meanwhile.
    std::uint64_t run(const FrameSteps& steps, bool is_new, const ParticleBlock* next = nullptr);

    // The functions below do the work of `run` one step at a time, for blocks that must advance in lockstep.

    void begin(bool is_new);
    /// Takes over from another stepper, which has left the first `born` lanes born.
    void resume(std::size_t born) { born_ = born; }
    /// If given, `coupled` replaces the scene's forces for the particles born before this step.
    void step(double begin, double end, double length, ForceEvaluator* coupled = nullptr);
    /// Runs only the integrator, so that `coupled` sees the states that it asks about. The particles do not advance.
    void dry_run(double begin, double end, double length, ForceEvaluator& coupled);
    /// Evaluates the scene's forces on `motion`, a `fraction` of the way through the step.
    void evaluate_external_forces(const MotionState& motion, double begin, double end, double length, double fraction,
                                  ForceAccumulator& accumulator);
    /// Returns the longest step that the scene's forces allow the lanes that have been born.
    double max_step(double begin, double end);
    /// Returns the particle-steps taken.
    std::uint64_t finish();

    /// Returns the current state. It is valid between steps, for the first `born()` lanes.
    MotionState& motion() { return *from_; }
    EventRecorder& events() { return events_; }
    std::size_t born() const { return born_; }

private:
    Substep make_step(double begin, double end, double length);
    void place_newborn(const Substep& step);
    /// Takes a step, and divides it where the forces need that. `has_start` is true if `start_` already holds the
    /// forces at `from_`. If only some lanes are `chosen`, the others are left with arbitrary motion, and meet no
    /// collider or event.
    void take_step(const Substep& step, bool has_start, const Integrator& integrator,
                   const LaneFlags* chosen = nullptr);
    void subdivide(const Substep& step, const LaneFlags& is_long);
    /// Retakes a step in two halves for the chosen lanes, which must share a start time. The other lanes keep their
    /// results.
    void step_in_halves(LaneRange lanes, const LaneFlags& chosen, double begin, double end, double length);
    /// Applies kinematic motion, collisions, sinks and events to a step that the integrator has taken.
    void finish_step(const Substep& step, const StepForces& step_forces);
    void apply_collisions_and_events(const TrialStep& trial_step);
    std::uint64_t count_living(std::size_t lanes, double time) const;

    const EmitterPhysics& physics_;
    const Emitter& emitter_;
    ParticleBlock& block_;
    BlockForces forces_;
    EventRecorder events_;
    BlockCollisions collisions_;
    bool reuses_end_forces_;  // True if the forces at one step's end serve as the next one's start.

    bool runs_script_;
    IncrementalPrefetcher next_motion_;
    std::size_t born_ = 0;
    bool has_stepped_ = false;
    std::uint64_t particle_steps_ = 0;
    double filled_length_ = -1;
    Lanes<double> length_;
    double substep_ = 0;             // The length of the whole substep under way.
    Lanes<std::uint32_t> halvings_;  // How often each lane's substep has been halved; set only once any is.
    std::uint32_t divisions_ = 0;
    MotionState spare_motion_;
    std::array<ForceAccumulator, 2> accumulators_;
    MotionState* from_ = &block_.motion;
    MotionState* to_ = &spare_motion_;
    ForceAccumulator* start_ = accumulators_.data();
    ForceAccumulator* end_ = &accumulators_[1];
};

}  // namespace mote
