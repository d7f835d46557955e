#include "shot/pipeline/simulation_driver.hpp"

#include "core/runtime/interruption.hpp"

namespace mote {
namespace {

/// After a signal, a frame may take this long to finish. Slurm waits 30 s before it kills.
constexpr double frame_grace_seconds = 10;

}  // namespace

SimulationDriver::SimulationDriver(const Job& job, std::unique_ptr<RetimedSimulation> simulation,
                                   OutputPipeline& pipeline, const CheckpointStore& checkpoints, RunListener& listener,
                                   RunStats& stats)
    : job_(job),
      simulation_(std::move(simulation)),
      pipeline_(pipeline),
      checkpoints_(checkpoints),
      listener_(listener),
      stats_(stats),
      timer_(job.options.checkpoint_interval) {
    if (job.options.resumes) resumable_frames_ = checkpoints.frames();
}

std::vector<Serializer> SimulationDriver::serializers() const {
    std::vector<Serializer> serializers = pipeline_.serializers();
    serializers.insert(serializers.begin(), std::bind_front(&RetimedSimulation::serialize, simulation_.get()));
    return serializers;
}

void SimulationDriver::restore_latest_checkpoint(std::int64_t frame) {
    for (auto beyond = resumable_frames_.upper_bound(frame);
         beyond != resumable_frames_.begin() && *std::prev(beyond) > this->frame();) {
        const std::int64_t candidate = *std::prev(beyond);
        resumable_frames_.erase(candidate);
        std::vector<std::unique_ptr<CheckpointFile>> files;
        try {
            files = checkpoints_.open(candidate);
        } catch (const Error& error) {
            listener_.warn(fmt::format("the checkpoint of frame {} is passed over: {}", candidate, error.what()));
        }
        if (files.empty()) continue;
        if (!is_at_start_) {
            simulation_.reset();
            simulation_ = std::make_unique<RetimedSimulation>(job_.scene.world);
        }
        const std::vector<Serializer> parts = serializers();
        for (std::size_t i = 0; i < files.size(); ++i) files[i]->restore(parts[i]);
        is_at_start_ = has_unsaved_frame_ = false;
        listener_.note(fmt::format("resuming from the checkpoint of frame {}", candidate));
        count_particles();
        count_gases();
        stats_.timings.charge(Phase::checkpoint);
    }
}

void SimulationDriver::advance() {
    throw_if_interrupted();
    const GracePeriod grace_period(frame_grace_seconds);
    is_at_start_ = has_unsaved_frame_ = false;
    simulation_->advance();
}

void SimulationDriver::finish_frame() {
    const GracePeriod grace_period(frame_grace_seconds);
    ++stats_.frames_simulated;
    count_particles();
    count_gases();
    stats_.timings.charge(Phase::simulate);
    pipeline_.accumulate(*simulation_);
    has_unsaved_frame_ = true;
    if (!timer_.is_due(stats_.timings.total(), checkpoint_weight())) return;
    pipeline_.flush();  // Otherwise a resumed run would need an earlier checkpoint to redo the pending image.
    try_to_save();
}

double SimulationDriver::checkpoint_weight() const {
    double size = 0;
    for (const ParticlePool& pool : simulation_->current().pools())
        size += static_cast<double>(pool.alive()) * pool.emitter().settings().memory_weight();
    // A checkpoint holds up to six floats for each voxel.
    for (const auto& gas : simulation_->current().gases())
        size += 24.0 * static_cast<double>(gas->voxels()) / bytes_per_particle;
    for (const Scene::NamedOutput& named : job_.scene.outputs) size += named.output->state_bytes() / bytes_per_particle;
    return size;
}

void SimulationDriver::save() {
    const GracePeriod grace_period(infinity);
    const double began = stats_.timings.total();
    has_unsaved_frame_ = false;
    // A save that fails also waits a full interval before the next attempt.
    timer_.record_attempt(began);
    checkpoints_.save(frame(), serializers());
    if (job_.options.only_checkpoints && job_.frames.contains(frame())) checkpoints_.pin(frame());
    // Only checkpoints up to this frame are pruned, since later ones may be another run's.
    CheckpointStore::Frames behind = checkpoints_.frames();
    behind.erase(behind.upper_bound(frame()), behind.end());
    checkpoints_.prune(std::move(behind));
    ++stats_.checkpoints_written;
    stats_.timings.charge(Phase::checkpoint);
    timer_.record_save(began, stats_.timings.total(), checkpoint_weight());
}

void SimulationDriver::try_to_save() {
    try {
        save();
    } catch (const Error& error) {
        listener_.warn(fmt::format("frame {} has no checkpoint: {}", frame(), error.what()));
    }
}

void SimulationDriver::save_if_affordable() {
    if (has_unsaved_frame_ && timer_.is_affordable(stats_.timings.total(), checkpoint_weight())) try_to_save();
}

void SimulationDriver::save_on_interrupt() {
    stats_.timings.charge(Phase::write);
    if (has_unsaved_frame_) try_to_save();
}

void SimulationDriver::count_particles() {
    stats_.particle_steps = 0;
    stats_.emitters.resize(simulation_->current().pools().size());
    for (std::size_t i = 0; i < stats_.emitters.size(); ++i) {
        const ParticlePool& pool = simulation_->current().pools()[i];
        RunStats::EmitterCounts& counts = stats_.emitters[i];
        const RunStats::EmitterCounts before = std::exchange(
            counts, {pool.emitter().name(), pool.born(), pool.alive(), pool.peak(),
                     simulation_->current().solver_of(i).divisions(), pool.spawn_scheduler().has_skipped()});
        if (before.divisions == 1 && counts.divisions > 1)
            listener_.note(fmt::format("emitter '{}': each substep is divided into {} steps, to keep its {} stable",
                                       counts.name, counts.divisions, simulation_->current().solver_of(i).subject()));
        if (counts.has_skipped && !before.has_skipped)
            listener_.warn(
                fmt::format("emitter '{}' has reached its 'max_particles', so births are skipped", counts.name));
        stats_.particle_steps += pool.particle_steps();
    }
}

void SimulationDriver::count_gases() {
    stats_.gases.clear();
    for (const auto& gas : simulation_->current().gases()) {
        stats_.gases.push_back({gas->name(), gas->voxels(), gas->statistics()});
        for (const std::string& warning : gas->warnings()) {
            const std::string message = fmt::format("gas '{}': {}", gas->name(), warning);
            if (gas_warnings_.insert(message).second) listener_.warn(fmt::format("frame {}: {}", frame(), message));
        }
    }
}

}  // namespace mote
