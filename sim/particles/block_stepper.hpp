#pragma once

#include <span>
#include <vector>

#include "core/simd/prefetch.hpp"
#include "sim/particles/block_collisions.hpp"
#include "sim/particles/block_forces.hpp"
#include "sim/particles/emitter_physics.hpp"
#include "sim/particles/particle_block.hpp"

namespace mote {

/// The substeps that lead up to one frame.
struct FrameSteps {
    std::vector<double> boundaries;  ///< One more than there are steps.
    double length;                   ///< Of each, free of the rounding in the boundaries.

    std::size_t count() const { return boundaries.size() - 1; }
    double end() const { return boundaries.back(); }
};

/// Takes one block through all the substeps of a frame while it is in the cache. Each lane's
/// result depends on that lane alone, never on its neighbours or on the thread.
class BlockStepper {
public:
    /// The children of the block's events are added to `litters`.
    BlockStepper(const EmitterPhysics& physics, const Emitter& emitter, ParticleBlock& block,
                 std::vector<SpawnEvent>& spawn_events);

    /// All of a new block's particles are born during these steps. Returns the particle-steps taken.
    /// Meanwhile the `next` block, if there is one, is brought into the cache.
    std::uint64_t run(const FrameSteps& steps, bool is_new, const ParticleBlock* next = nullptr);

    // The same a step at a time, for blocks that must keep pace with one another.

    void begin(bool is_new);
    /// `coupled` stands in for the scene's forces, on the particles that were born before.
    void step(double begin, double end, double length, ForceEvaluator* coupled = nullptr);
    /// Runs only the integrator, and changes nothing.
    void dry_run(double begin, double end, double length, ForceEvaluator& coupled);
    /// That of the scene's forces.
    void evaluate_external_forces(const MotionState& motion, double begin, double end, double length, double fraction,
                                  ForceAccumulator& accumulator);
    /// How long a step the scene's forces allow the lanes that have been born.
    double max_step(double begin, double end);
    /// Returns the particle-steps taken.
    std::uint64_t finish();

    /// Between steps, of the first `born` lanes.
    MotionState& motion() { return *from_; }
    std::size_t born() const { return born_; }

private:
    Substep make_step(double begin, double end, double length);
    void place_newborn(const Substep& step);
    /// Divides the step where the forces need it. `has_start` says that `start_` holds the pull on `from_`.
    /// If only some lanes are `chosen`, the others are left with arbitrary motion, and meet no obstacle or event.
    void take_step(const Substep& step, bool has_start, const Integrator& integrator,
                   const LaneFlags* chosen = nullptr);
    void subdivide(const Substep& step, const LaneFlags& is_long);
    /// The chosen lanes begin together. The others keep the results of their own step.
    void step_in_halves(LaneRange lanes, const LaneFlags& chosen, double begin, double end, double length);
    /// Finishes a step that the integrator has taken, with all that the forces do not cover.
    void finish_step(const Substep& step, const StepForces& step_forces);
    void apply_collisions_and_events(const TrialStep& trial_step);
    std::uint64_t count_living(std::size_t lanes, double time) const;

    const EmitterPhysics& physics_;
    const Emitter& emitter_;
    ParticleBlock& block_;
    BlockForces forces_;
    EventRecorder events_;
    BlockCollisions collisions_;
    bool reuses_end_forces_;  // The pull at one step's end serves as the next one's start.

    IncrementalPrefetcher next_motion_;
    std::size_t born_ = 0;
    bool has_stepped_ = false;
    std::uint64_t particle_steps_ = 0;
    double filled_length_ = -1;
    Lanes<double> length_;
    double substep_ = 0;             // The length of the whole substep under way.
    Lanes<std::uint32_t> halvings_;  // How often each lane's has been halved; set once any is.
    std::uint32_t divisions_ = 0;
    MotionState spare_motion_;
    std::array<ForceAccumulator, 2> pulls_;
    MotionState* from_ = &block_.motion;
    MotionState* to_ = &spare_motion_;
    ForceAccumulator* start_ = pulls_.data();
    ForceAccumulator* end_ = &pulls_[1];
};

}  // namespace mote
