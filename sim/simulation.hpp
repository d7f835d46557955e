#pragma once

#include <cstdint>
#include <vector>

#include "core/particles/frame.hpp"
#include "sim/colliders/shapes/collider_factory.hpp"
#include "sim/events/runaway_detector.hpp"
#include "sim/mpm/mpm_solver.hpp"
#include "sim/particles/particle_pool.hpp"
#include "sim/springs/spring_solver.hpp"
#include "sim/world.hpp"

namespace mote {

/// Advances all the particles of a World, one frame at a time.
///
/// Each frame first steps every emitter's existing particles and own births, as free particles, with its spring solver
/// or with the MPM solver. The children that events spawn are then stepped to the end of the frame in rounds, and the
/// births under a `max_particles` cap follow in order of time. Ids are assigned last, in an order that does not depend
/// on threads.
class Simulation {
public:
    /// The world must outlive the simulation.
    explicit Simulation(const World& world);

    /// Returns the frame that the next `advance` reaches. The first is the last whole frame at or before the earliest
    /// emitter's start, which may precede the scene's frame range.
    std::int64_t next_frame() const { return next_frame_; }

    /// Throws Error if there would be too many particles, or one stops being finite.
    void advance();

    /// Returns the particles as the last `advance` left them.
    Frame snapshot(AttributeSet attributes, const EmitterSet& emitters = {}) const;

    const std::vector<ParticlePool>& pools() const { return pools_; }
    std::uint64_t alive() const;

    /// Returns the most steps into which the emitter's spring or MPM solver has divided a substep; 1 if it has neither.
    std::uint64_t divisions(std::size_t emitter) const;
    const std::vector<Diagnostic>& warnings() const { return warnings_; }

    /// Returns the paint marks made since the last call, ordered by particle and then by time.
    std::vector<PaintSegment> take_marks() { return marks_->take(); }

    /// Saves or loads the state between two frames. Only a simulation that has not advanced can load.
    void serialize(Archive& archive);

private:
    FrameSteps steps_to_next_frame() const;
    void reserve_memory(const ParticlePool& pool, double births);
    void advance_steps(const FrameSteps& steps, bool ends_frame);
    void advance_children(std::vector<ParticlePool::SpawnEventChunks> spawn_events, const FrameSteps& steps);
    std::span<const SpawnBatch> schedule_round(std::size_t emitter, std::vector<const SpawnEvent*>& spawn_events,
                                               const FrameSteps& steps);
    void advance_capped_births(const FrameSteps& steps);
    void add_springs(ParticlePool& pool, const World& world);
    void assign_ids(const FrameSteps& steps);

    Clock clock_;
    EventGraph graph_;
    ColliderVector colliders_;
    std::unique_ptr<PaintMarkLog> marks_ = std::make_unique<PaintMarkLog>();
    std::vector<ParticlePool> pools_;
    std::vector<std::unique_ptr<SpringSolver>> springs_;  // One per emitter; null if it has no springs.
    std::unique_ptr<MpmSolver> mpm_solver_;
    std::vector<std::optional<RunawayDetector>> initial_runaway_detectors_,
        runaway_detectors_;  // One per emitter; empty unless its births could run away.
    bool takes_substeps_as_frames_ = false;
    std::vector<Diagnostic> warnings_;
    std::int64_t first_frame_;
    std::int64_t next_frame_;
    std::uint64_t next_id_ = 0;
    double frame_start_time_ = 0;  // The time from which the last frame was stepped.
    // An upper bound on the particles in memory during the frame, each scaled by its `memory_weight`.
    double weighted_particles_ = 0;
};

}  // namespace mote
