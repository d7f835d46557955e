#pragma once

#include <cstdint>
#include <vector>

#include "core/particles/frame.hpp"
#include "sim/emitters/copies.hpp"
#include "sim/events/runaway_detector.hpp"
#include "sim/gas/gas_set.hpp"
#include "sim/solver_factory.hpp"
#include "sim/solver_order.hpp"
#include "sim/world.hpp"

namespace mote {

/// Advances all the particles and gases of a World, one frame at a time.
///
/// Each frame, the solvers first step the existing particles and the emitters' own births. The children that events
/// spawn are then stepped to the end of the frame in rounds, and the births under a `max_particles` cap follow in order
/// of time. Ids are assigned last, in an order that does not depend on threads.
class Simulation {
public:
    explicit Simulation(const World& world);

    /// Returns the frame that the next `advance` reaches. The first is the last whole frame at or before the earliest
    /// emitter's start, which may precede the scene's frame range.
    std::int64_t next_frame() const { return next_frame_; }

    /// For each pool, the ids of one frame's newborns, in order of their keys.
    using IdLog = std::vector<std::vector<IdRange>>;

    /// Throws Error if there would be too many particles, or one stops being finite.
    void advance(IdLog* newborn_ids = nullptr);
    /// Steps to a time before the next frame, after which it can only be read. `newborn_ids` come from a twin that has
    /// taken the whole frame.
    void advance_partly(double time, const IdLog& newborn_ids);

    /// Returns the particles as the last `advance` left them. If there are more than `window_rows`, and that is not 0,
    /// the frame may be streamed. It must then be read before the next `advance`.
    Frame snapshot(AttributeSet attributes, const EmitterSet& emitters = {}, std::size_t window_rows = 0) const;

    /// Works like `snapshot`, for the frame of a retimed shot that shows this moment.
    Frame snapshot_as(int number, AttributeSet attributes, const EmitterSet& emitters, std::size_t window_rows) const;

    /// Returns the world that it was given, with the emitters of `multiply` added. There is a pool for each emitter.
    const World& world() const { return world_; }
    const std::vector<ParticlePool>& pools() const { return pools_; }
    const std::vector<std::unique_ptr<GasSolver>>& gases() const { return gases_.solvers(); }
    std::uint64_t alive() const;

    const Solver& solver_of(std::size_t emitter) const { return *owners_[emitter]; }
    const std::vector<Diagnostic>& warnings() const { return warnings_; }

    /// Returns the paint marks made since the last call, ordered by particle and then by time.
    std::vector<PaintSegment> take_marks() { return marks_->take(); }

    /// Saves or loads the state between two frames. Only a simulation that has not advanced can load.
    void serialize(Archive& archive);

private:
    FrameSteps steps_to_next_frame() const;
    void add_pool(std::size_t index);
    void advance_through(const FrameSteps& steps);
    void charge_memory_budget(const ParticlePool& pool, double births);
    void advance_steps(const FrameSteps& steps, bool ends_frame);
    void finish_steps(const FrameSteps& steps, bool ends_frame);
    Solver::SpawnEvents run_waiting_scripts(const FrameSteps& substep);
    void advance_births(Solver::SpawnEvents spawn_events, const FrameSteps& steps);
    void advance_children(std::vector<ParticlePool::SpawnEventChunks> spawn_events, const FrameSteps& steps);
    std::span<const SpawnBatch> schedule_round(std::size_t emitter, std::vector<const SpawnEvent*>& spawn_events,
                                               const FrameSteps& steps);
    void advance_capped_births(const FrameSteps& steps);
    void assign_solvers();
    void load_format_1(Archive& archive);
    void assign_ids(const FrameSteps& steps);

    std::shared_ptr<const World> own_world_;
    const World& world_ = *own_world_;
    Clock clock_;
    EventGraph graph_;
    std::vector<SceneCollider> colliders_;
    GasSet gases_{world_};
    std::unique_ptr<PaintMarkLog> marks_ = std::make_unique<PaintMarkLog>();
    std::vector<ParticlePool> pools_;
    Solvers solvers_;
    SolverOrder order_;
    std::size_t stage_ = 0;        // The stage of `order_` that has been stepped last.
    std::vector<Solver*> owners_;  // The solver of each emitter.
    std::vector<bool>
        has_deferred_births_;  // For each emitter, whether its own births wait for `advance_capped_births`.
    std::vector<std::optional<RunawayDetector>> initial_runaway_detectors_,
        runaway_detectors_;  // One per emitter; empty unless its births could run away.
    bool takes_substeps_as_frames_ = false;
    bool has_whitewater_ = false;
    bool has_waiting_scripts_ = false;  // True if some script runs only once all particles have taken a substep.
    std::vector<Diagnostic> warnings_;
    std::int64_t first_frame_;
    std::int64_t next_frame_;
    std::uint64_t next_id_ = 0;
    std::uint64_t next_copy_id_ = first_copy_id;
    IdLog* id_log_ = nullptr;
    double frame_start_time_ = 0;  // The time from which the last frame was stepped.
    // An upper bound on the particles in memory during the frame, each scaled by its `memory_weight`.
    double weighted_particles_ = 0;
};

}  // namespace mote
