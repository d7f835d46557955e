#include "view/sources/simulation_cache.hpp"

#include "core/grids/gas_grids.hpp"
#include "core/runtime/interruption.hpp"
#include "sim/emitters/forecast.hpp"
#include "sim/retimed_simulation.hpp"
#include "view/failure.hpp"

namespace mote {
namespace {

AttributeSet everything_in(const World& world) {
    AttributeSet attributes = AttributeSet::all();
    for (const GasGrid grid : all_gas_grids) attributes.add(grid);
    if (std::ranges::any_of(world.emitters, &EmitterSettings::is_cloth, &World::NamedEmitter::settings))
        attributes.add({Attribute::cloth_vertex, Attribute::cloth_torn});
    return attributes;
}

double bytes_of(const SimulatedFrame& simulated) {
    std::size_t bytes = 0;
    for (const Column& column : simulated.frame.columns)
        bytes += simulated.frame.count * column.width() * size_of(column.components[0].type);
    for (const auto& gas : simulated.frame.gases) {
        bytes += gas->velocity.size() * sizeof(GasGrids::VelocityLeaf);
        for (const PlacedGrid& grid : gas->scalars) bytes += grid.leaves.size() * sizeof(SparseGrid::Leaf);
    }
    for (const auto& [collider, texture] : simulated.paint) bytes += texture.pixels.size() * sizeof(Float4);
    constexpr std::size_t bookkeeping = 6144;
    return static_cast<double>(bytes + bookkeeping);
}

}  // namespace

/// A simulation on its way through the shot, with the paint that shows in pictures.
struct SimulationCache::Run {
    RetimedSimulation simulation;
    std::vector<std::unique_ptr<OutputWriter>> painters;

    explicit Run(const Scene& scene) : simulation(scene.world) {
        for (const Scene::NamedOutput& named : scene.outputs) {
            if (named.output->affects_images()) painters.push_back(named.output->make_writer());
        }
    }
    int next_frame() const { return static_cast<int>(simulation.next_frame()); }
};

SimulationCache::SimulationCache(std::shared_ptr<const Scene> scene, Digest key, ViewResources& resources)
    : scene_(std::move(scene)), key_(std::move(key)), resources_(resources) {
    for (const World::NamedEmitter& emitter : scene_->world.emitters) series_.push_back({emitter.name, false});
    for (const auto& gas : scene_->world.gases) series_.push_back({gas.name, true});
    thread_ =
        std::jthread([this](const std::stop_token& stop) { with_threads(resources_.threads, [&] { serve(stop); }); });
}

void SimulationCache::set_demand(const Demand& demand) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(demand_, demand) != demand) demand_changed_.notify_all();
    drop_far_frames();
}

std::shared_ptr<const SimulatedFrame> SimulationCache::find(int frame) const {
    const std::scoped_lock lock(mutex_);
    return frames_.contains(frame) ? frames_.at(frame) : nullptr;
}

SimulationCache::Status SimulationCache::status() const {
    const std::scoped_lock lock(mutex_);
    Status status = status_;
    for (const auto& [number, frame] : frames_) status.held.push_back(number);
    return status;
}

std::vector<SimulationCache::Series> SimulationCache::series() const {
    const std::scoped_lock lock(mutex_);
    return series_;
}

bool SimulationCache::lacks_needed() const {
    const std::optional<int> needed = demand_.needed;
    return needed && !frames_.contains(*needed) && !(status_.failed_at && *needed >= *status_.failed_at);
}

bool SimulationCache::has_work(const Run* run) const {
    if (lacks_needed()) return true;
    if (!demand_.may_run_ahead || run == nullptr) return false;
    const FrameRange range = scene_->world.clock.frames;
    return run->next_frame() == range.first + static_cast<int>(status_.counted) && run->next_frame() <= range.last &&
           bytes_ + 2 * last_frame_bytes_ < resources_.budget.for_frames();
}

void SimulationCache::serve(const std::stop_token& stop) {
    const CancellationScope cancellation(stop);
    std::unique_ptr<Run> run;
    for (;;) {
        std::unique_lock lock(mutex_);
        if (!has_work(run.get()) && std::exchange(status_.is_busy, false)) resources_.changes.notify();
        demand_changed_.wait(lock, stop, [&] { return has_work(run.get()); });
        status_.is_busy = true;
        const bool restarts = !run || (lacks_needed() && demand_.needed < run->next_frame());
        lock.unlock();
        const int frame = restarts ? std::numeric_limits<int>::min() : run->next_frame();
        try {
            throw_if_interrupted();
            restarts ? start(run) : step(*run);
        } catch (const Interrupted&) {
            return;
        } catch (const std::exception& failure) {
            run.reset();
            fail(failure, frame);
        }
        resources_.changes.notify();
    }
}

void SimulationCache::start(std::unique_ptr<Run>& run) {
    run.reset();
    run = std::make_unique<Run>(*scene_);
    const Simulation& simulation = run->simulation.current();
    Diagnostics errors;
    forecast_size(simulation.world(), simulation.pools(), scene_->world.clock.frames.last, errors);
    forecast_gases(scene_->world, scene_->world.clock.frames.last, errors);
    errors.throw_if_any();
    const std::scoped_lock lock(mutex_);
    if (!status_.reached) status_.warnings = simulation.warnings();
}

void SimulationCache::step(Run& run) {
    const int number = run.next_frame();
    run.simulation.advance();
    const std::vector<PaintSegment> marks = run.simulation.take_marks();
    PaintTextures textures;
    for (const auto& painter : run.painters) {
        painter->accumulate(marks, scene_->world.clock.simulated_time(number));
        painter->add_to(textures);
    }
    std::unique_lock lock(mutex_);
    status_.reached = number;
    ++status_.steps;
    if (number == scene_->world.clock.frames.first + static_cast<int>(status_.counted)) count(run.simulation.current());
    drop_far_frames();
    if (frames_.contains(number) || (!has_room() && !is_pinned(number))) return;
    lock.unlock();

    const auto simulated = std::make_shared<SimulatedFrame>();
    simulated->frame = run.simulation.snapshot(everything_in(scene_->world));
    for (const auto& [collider, texture] : textures) simulated->paint[collider] = *texture;
    simulated->bytes = bytes_of(*simulated);

    lock.lock();
    frames_[number] = simulated;
    bytes_ += last_frame_bytes_ = simulated->bytes;
    drop_far_frames();
}

bool SimulationCache::has_room() const { return 3 * last_frame_bytes_ < resources_.budget.for_frames(); }

bool SimulationCache::is_pinned(int frame) const {
    return frame == demand_.needed || (frame == demand_.playhead && resources_.budget.for_frames() > 0) ||
           (frame == status_.reached && has_room());
}

void SimulationCache::count(const Simulation& simulation) {
    ++status_.counted;
    for (Series& one : series_) one.counts.push_back(0);
    for (const ParticlePool& pool : simulation.pools())
        series_[pool.emitter().settings().original.value_or(pool.emitter().index())].counts.back() += pool.alive();
    for (std::size_t i = 0; i < simulation.gases().size(); ++i) {
        const GasSolver& gas = *simulation.gases()[i];
        series_[scene_->world.emitters.size() + i].counts.back() = gas.voxels();
        for (const std::string& warning : gas.warnings()) {
            const std::string message = fmt::format("gas '{}': {}", gas.name(), warning);
            if (std::ranges::count(status_.warnings, message, &Diagnostic::message) == 0)
                status_.warnings.push_back({{}, message});
        }
    }
}

void SimulationCache::fail(const std::exception& failure, int frame) {
    const bool may_retry = is_lack_of_memory(failure) && resources_.budget.tighten();
    {
        const std::scoped_lock lock(mutex_);
        drop_far_frames();
        if (!may_retry) {
            status_.failed_at = frame;
            status_.errors = faults_of(failure);
        }
    }
    resources_.changes.notify();
    if (may_retry) std::this_thread::sleep_for(MemoryBudget::settling_time);
}

void SimulationCache::drop_far_frames() {
    const auto remoteness = [&](const auto& entry) {
        if (is_pinned(entry.first)) return 0;
        return entry.first < scene_->world.clock.frames.first ? std::numeric_limits<int>::max()
                                                              : 1 + std::abs(entry.first - demand_.playhead);
    };
    while (!frames_.empty()) {
        const bool has_preroll = remoteness(*frames_.begin()) == std::numeric_limits<int>::max();
        if (!has_preroll && bytes_ <= resources_.budget.for_frames()) return;
        const auto farthest = std::ranges::max_element(frames_, {}, remoteness);
        if (remoteness(*farthest) == 0) return;
        bytes_ -= farthest->second->bytes;
        frames_.erase(farthest);
    }
}

}  // namespace mote
