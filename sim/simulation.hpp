#pragma once

#include <cstdint>
#include <vector>

#include "core/frame.hpp"
#include "sim/colliders/obstacle_kinds.hpp"
#include "sim/events/runaway.hpp"
#include "sim/mpm/matter_solver.hpp"
#include "sim/population.hpp"
#include "sim/springs/spring_solver.hpp"
#include "sim/world.hpp"

namespace mote {

/// A world's particles, a frame at a time.
class Simulation {
public:
    /// The world must outlive the simulation.
    explicit Simulation(const World& world);

    /// The frame that the next `advance` reaches. The first is the last whole frame at or before
    /// the earliest start, which may precede the scene's frames.
    std::int64_t next_frame() const { return next_frame_; }

    /// Throws Error if there would be too many particles, or one stops being finite.
    void advance();

    /// The state after the last `advance`.
    Frame snapshot(AttributeSet attributes, const EmitterSet& emitters = {}) const;

    const std::vector<Population>& populations() const { return populations_; }
    std::uint64_t alive() const;

    /// The most steps into which a substep has been divided for an emitter's springs or matter.
    std::uint64_t divisions(std::size_t emitter) const;
    const std::vector<Remark>& warnings() const { return warnings_; }

    /// Those made since the last call, by particle and then by time.
    std::vector<Mark> take_marks() { return marks_->take(); }

    /// Between frames. Only a simulation that has not advanced can load.
    void keep(Archive& archive);

private:
    FrameSteps steps_to_next_frame() const;
    void make_room(const Population& population, double births);
    void advance_steps(const FrameSteps& steps, bool ends_frame);
    void advance_children(std::vector<Population::Litters> litters, const FrameSteps& steps);
    std::span<const Batch> book_round(std::size_t emitter, std::vector<const Litter*>& litters,
                                      const FrameSteps& steps);
    void advance_capped_births(const FrameSteps& steps);
    void add_springs(Population& population, const World& world);
    void give_ids(const FrameSteps& steps);

    Clock clock_;
    EventGraph graph_;
    Obstacles obstacles_;
    std::unique_ptr<MarkLog> marks_ = std::make_unique<MarkLog>();
    std::vector<Population> populations_;
    std::vector<std::unique_ptr<SpringSolver>> springs_;  // For each emitter; null if it has none.
    std::unique_ptr<MatterSolver> matter_;
    std::vector<std::optional<RunawayWatch>> fresh_watches_, watches_;  // For each emitter that could run away.
    bool takes_substeps_as_frames_ = false;
    std::vector<Remark> warnings_;
    std::int64_t first_frame_;
    std::int64_t next_frame_;
    std::uint64_t next_id_ = 0;
    double frame_began_ = 0;  // The time from which the last frame was stepped.
    double held_ = 0;         // At most this many particles are in memory during the frame.
};

}  // namespace mote
