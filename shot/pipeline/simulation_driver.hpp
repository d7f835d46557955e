#pragma once

#include "shot/batch/checkpoint_store.hpp"
#include "shot/pipeline/output_pipeline.hpp"
#include "shot/run.hpp"

namespace mote {

/// Brings a simulation, and the outputs that follow it, to later and later frames: by stepping, or
/// from checkpoints, which it also leaves.
class SimulationDriver {
public:
    /// `simulation` has not advanced.
    SimulationDriver(const Job& job, std::unique_ptr<Simulation> simulation, OutputPipeline& pipeline,
                     const CheckpointStore& checkpoints, RunListener& listener, RunStats& stats);

    const Simulation& simulation() const { return *simulation_; }
    std::int64_t frame() const { return simulation_->next_frame() - 1; }

    /// On resuming: to the last usable checkpoint up to that frame, if that is ahead.
    void restore_latest_checkpoint(std::int64_t frame);
    /// To the next frame. This touches only the simulation, so outputs may be written meanwhile.
    void advance();
    /// After each advance: tells the outputs, and leaves a checkpoint if one is due.
    void finish_frame();

    /// Throws Error if that fails.
    void save();
    /// These only warn, since the frames matter more.
    void save_if_affordable();
    void save_on_interrupt();

private:
    std::vector<Serializer> serializers() const;
    double size() const;
    void try_to_save();
    void count_particles();

    const Job& job_;
    std::unique_ptr<Simulation> simulation_;
    OutputPipeline& pipeline_;
    const CheckpointStore& checkpoints_;
    RunListener& listener_;
    RunStats& stats_;
    CheckpointTimer timer_;
    CheckpointStore::Frames resumable_frames_;
    bool is_at_start_ = true;
    bool has_unsaved_frame_ = false;  // It is between frames, and beyond the last checkpoint.
};

}  // namespace mote
