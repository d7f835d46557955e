#pragma once

#include "shot/batch/checkpoint_store.hpp"
#include "shot/pipeline/output_pipeline.hpp"
#include "shot/run.hpp"
#include "sim/retimed_simulation.hpp"

namespace mote {

/// Moves a simulation and the stateful outputs forward, by stepping or by restoring checkpoints. It also writes the
/// checkpoints.
class SimulationDriver {
public:
    /// `simulation` must not have advanced yet.
    SimulationDriver(const Job& job, std::unique_ptr<RetimedSimulation> simulation, OutputPipeline& pipeline,
                     const CheckpointStore& checkpoints, RunListener& listener, RunStats& stats);

    const RetimedSimulation& simulation() const { return *simulation_; }
    std::int64_t frame() const { return simulation_->next_frame() - 1; }

    /// On resuming, jumps to the last usable checkpoint up to `frame`, if that is ahead of the current frame.
    void restore_latest_checkpoint(std::int64_t frame);
    /// Simulates the next frame. This touches only the simulation, so outputs may be written meanwhile.
    void advance();
    /// Feeds the stateful outputs, and writes a checkpoint if one is due. Call it after each `advance`.
    void finish_frame();

    /// Writes a checkpoint of the current frame. Throws Error if that fails.
    void save();
    /// These two only warn if the checkpoint fails, since the frames matter more.
    void save_if_affordable();
    void save_on_interrupt();

private:
    std::vector<Serializer> serializers() const;
    double checkpoint_weight() const;
    void try_to_save();
    void count_particles();
    void count_gases();

    const Job& job_;
    std::unique_ptr<RetimedSimulation> simulation_;
    OutputPipeline& pipeline_;
    const CheckpointStore& checkpoints_;
    RunListener& listener_;
    RunStats& stats_;
    CheckpointTimer timer_;
    CheckpointStore::Frames resumable_frames_;
    std::set<std::string> gas_warnings_;
    bool is_at_start_ = true;
    bool has_unsaved_frame_ = false;  // True if the simulation is between frames, and past its last checkpoint.
};

}  // namespace mote
