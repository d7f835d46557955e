#include "shot/run.hpp"

#include <algorithm>
#include <set>

#include "core/runtime/interruption.hpp"
#include "core/runtime/memory.hpp"
#include "shot/batch/overwrite_check.hpp"
#include "shot/batch/version_warnings.hpp"
#include "shot/pipeline/cache_reader.hpp"
#include "shot/pipeline/preflight.hpp"
#include "shot/pipeline/simulation_driver.hpp"
#include "sim/retimed_simulation.hpp"

namespace mote {
namespace {

/// A frame with more particles than this is streamed to its caches, so that it takes little memory beside them.
constexpr std::size_t stream_rows = std::size_t{1} << 20U;

/// A mean that favours recent frames, since shots grow heavier as they go.
class MovingAverage {
public:
    void add(double value) {
        sum_ = sum_ * decay + value;
        weight_ = weight_ * decay + 1;
    }
    double value() const { return weight_ > 0 ? sum_ / weight_ : 0; }

private:
    static constexpr double decay = 0.7;
    double sum_ = 0;
    double weight_ = 0;
};

struct FrameSize {
    std::uint64_t particles, voxels;
};

/// Runs the frame loop of one job: it simulates or loads each planned frame, and hands it to the output pipeline.
class JobRunner {
public:
    /// `simulation` is null for a replay.
    JobRunner(const Job& job, std::unique_ptr<RetimedSimulation> simulation, OutputFolder& folder,
              RunListener& listener, RunStats& stats)
        : job_(job),
          folder_(folder),
          listener_(listener),
          stats_(stats),
          cache_keys_(job),
          plan_(job, cache_keys_, folder),
          pipeline_(job, cache_keys_, folder, stats, std::bind_front(&JobRunner::warn_once, this),
                    std::bind_front(&JobRunner::report_rendering, this)),
          checkpoints_(job.scene, cache_keys_, folder),
          cache_(job, std::bind_front(&JobRunner::warn_once, this)) {
        if (simulation) driver_.emplace(job, std::move(simulation), pipeline_, checkpoints_, listener, stats);
        stats.files_kept = plan_.files_kept();
        for (const std::string& note : plan_.notes()) listener.note(note);
        stats.timings.charge(Phase::load);
    }

    void execute() {
        try {
            pipeline_.start(plan_);
            job_.options.only_checkpoints ? write_checkpoints() : write_frames();
            if (driver_) driver_->save_if_affordable();
            pipeline_.finish(plan_);
        } catch (const std::exception&) {
            if (driver_ && stop_signal() != 0) driver_->save_on_interrupt();
            throw;
        }
        if (!driver_ || !is_shot_complete(job_, cache_keys_, folder_)) return;
        checkpoints_.prune(checkpoints_.frames());
        checkpoints_.remove_others();
    }

private:
    void warn_once(const std::string& message) {
        const std::lock_guard lock(listener_mutex_);
        if (warnings_.insert(message).second) listener_.warn(message);
    }

    void report_rendering(int frame, std::string_view stage, double share) {
        const std::lock_guard lock(listener_mutex_);
        listener_.rendering(frame, stage, share);
    }

    void write_checkpoints() {
        std::vector<int> missing;
        for (const int frame : job_.frames.list())
            job_.options.resumes&& checkpoints_.has_valid(frame) ? checkpoints_.pin(frame) : missing.push_back(frame);
        for (const int frame : missing) {
            last_to_simulate_ = missing.back();
            simulate_to(frame);
            driver_->save();
            report(frame, simulated_size(), 0);
        }
    }

    void write_frames() {
        for (const JobPlan::Entry& entry : plan_.entries)
            last_to_simulate_ = entry.cache ? last_to_simulate_ : entry.frame;
        try {
            for (const JobPlan::Entry& entry : plan_.entries) write_frame(entry);
        } catch (const std::exception&) {
            pipeline_.flush();
            throw;
        }
        pipeline_.flush();
    }

    void write_frame(const JobPlan::Entry& entry) {
        throw_if_interrupted();
        if (!entry.cache) simulate_to(entry.frame);
        const double began = stats_.timings.total();
        if (entry.cache && !entry.cache->empty() && job_.replay)
            job_.scene.provenance.input_digests->of_file(*entry.cache);
        if (entry.cache) cache_.load(*entry.cache, entry.frame);
        if (entry.cache) cache_.load_gases(entry.gas_caches, entry.frame);
        stats_.timings.charge(Phase::load);

        OutputPipeline::Hooks hooks;
        hooks.snapshot = [&](AttributeSet attributes, const EmitterSet& emitters, bool may_stream) {
            return entry.cache ? cache_.snapshot(entry.frame, attributes, emitters)
                               : driver_->simulation().snapshot(attributes, emitters, may_stream ? stream_rows : 0);
        };
        if (!entry.cache && entry.frame < last_to_simulate_) hooks.simulate_next = [&] { driver_->advance(); };
        hooks.done = [this, &entry,
                      size = entry.cache ? FrameSize{cache_.count(), 0} : simulated_size()](std::size_t files) {
            ++entries_done_;
            report(entry.frame, size, files);
        };
        pipeline_.write(entry, hooks);
        write_seconds_.add(stats_.timings.total() - began);
        if (entry.cache || driver_->frame() == entry.frame) return;
        driver_->finish_frame();
        simulate_seconds_.add(0);
        is_unreported_ = true;
    }

    /// Simulates up to `frame`, and reports progress for the frames before it.
    void simulate_to(int frame) {
        cache_.unload();
        if (std::exchange(is_unreported_, false) && driver_->frame() < frame) report_unwritten_frame();
        driver_->restore_latest_checkpoint(frame);
        while (driver_->frame() < frame) {
            const double began = stats_.timings.total();
            driver_->advance();
            driver_->finish_frame();
            simulate_seconds_.add(stats_.timings.total() - began);
            if (driver_->frame() < frame) report_unwritten_frame();
        }
    }

    void report_unwritten_frame() {
        pipeline_.flush();
        report(driver_->frame(), simulated_size(), 0);
    }

    FrameSize simulated_size() const {
        FrameSize size{driver_->simulation().current().alive(), 0};
        for (const auto& gas : driver_->simulation().current().gases()) size.voxels += gas->voxels();
        return size;
    }

    void report(std::int64_t frame, FrameSize size, std::size_t files) {
        const std::int64_t entries_left = std::ssize(plan_.entries) - entries_done_;
        const std::int64_t steps_left = max<std::int64_t>(last_to_simulate_.value_or(frame) - frame, 0);
        const double now = stats_.timings.total();
        ++frames_done_;
        listener_.frame_done({frame, frames_done_, frames_done_ + max(entries_left, steps_left), size.particles,
                              size.voxels, files, now - std::exchange(reported_at_, now),
                              static_cast<double>(steps_left) * simulate_seconds_.value() +
                                  static_cast<double>(entries_left) * write_seconds_.value()});
    }

    const Job& job_;
    OutputFolder& folder_;
    RunListener& listener_;
    RunStats& stats_;
    std::mutex listener_mutex_;
    std::set<std::string> warnings_;
    CacheKeys cache_keys_;
    JobPlan plan_;
    OutputPipeline pipeline_;
    CheckpointStore checkpoints_;
    CacheReader cache_;
    std::optional<SimulationDriver> driver_;

    // The members below serve the progress reports.
    MovingAverage simulate_seconds_, write_seconds_;
    std::optional<std::int64_t> last_to_simulate_;
    std::int64_t frames_done_ = 0, entries_done_ = 0;
    double reported_at_ = 0;
    bool is_unreported_ = false;  // True if the driver has simulated one frame ahead, which is not yet reported.
};

}  // namespace

void keep_only_outputs(Scene& scene, const std::vector<std::string>& names) {
    std::vector<std::string_view> known;
    known.reserve(scene.outputs.size());
    for (const Scene::NamedOutput& output : scene.outputs) known.emplace_back(output.name);
    for (const std::string& name : names) {
        if (std::ranges::find(known, name) == known.end())
            throw Error("--only {}: the scene has no such output{}", name,
                        name.find(',') != std::string::npos ? "; give --only once for each" : suggestion(name, known));
    }
    for (Scene::NamedOutput& output : scene.outputs)
        output.is_written = std::ranges::find(names, output.name) != names.end();
    const auto omitted = std::ranges::stable_partition(scene.outputs, [](const Scene::NamedOutput& named) {
        return named.is_written || named.output->affects_images() || named.output->is_lossless_cache() ||
               named.output->gas() || named.output->display() != nullptr;
    });
    std::ranges::move(omitted, std::back_inserter(scene.omitted_outputs));
    scene.outputs.erase(omitted.begin(), omitted.end());
}

void redirect_to_preview(Scene& scene) {
    const auto normal = [](const FramePath& path) { return std::filesystem::path(path.text()).lexically_normal(); };
    std::map<std::filesystem::path, std::string> finals;
    for (const auto* outputs : {&scene.outputs, &scene.omitted_outputs}) {
        for (const Scene::NamedOutput& named : *outputs) finals[normal(named.path)] = named.name;
    }
    for (Scene::NamedOutput& named : scene.outputs) {
        std::filesystem::path path = preview_folder;
        for (const std::filesystem::path& part : normal(named.path).relative_path()) path /= part == ".." ? "__" : part;
        if (named.is_written && finals.contains(path))
            throw SceneError(named.where, fmt::format("the preview of output '{}' would replace output '{}'; move that "
                                                      "out of {}/",
                                                      named.name, finals[path], preview_folder));
        named.final_path = std::exchange(named.path, FramePath(path.string()));
    }
}

void keep_replayable_outputs(Scene& scene, const std::vector<std::string>& asked_for) {
    for (const Scene::NamedOutput& named : scene.outputs) {
        if (named.output->needs_simulation() && std::ranges::count(asked_for, named.name) > 0)
            throw Error("--only {}: a cache gives only image, movie, volume, mesh and instances outputs", named.name);
        if (named.output->affects_images())
            scene.warnings.push_back(
                {named.where,
                 fmt::format("the paint of output '{}' is not shown: a cache holds no strokes", named.name)});
    }
    std::ranges::copy_if(scene.outputs, std::back_inserter(scene.omitted_outputs),
                         [](const Scene::NamedOutput& named) { return named.output->gas().has_value(); });
    std::erase_if(scene.outputs, [](const Scene::NamedOutput& named) { return named.output->needs_simulation(); });
    if (scene.outputs.empty())
        throw Error("the scene has no image, movie, volume, mesh or instances output to write from a cache");
}

void run_shot(const Job& job, RunListener& listener, RunStats& stats) {
    const MemoryWatchdog watch;
    auto simulation = job.replay ? nullptr : std::make_unique<RetimedSimulation>(job.scene.world);
    const Simulation* const unstarted = simulation ? &simulation->current() : nullptr;
    for (const Diagnostic& warning : scene_warnings(job.scene, unstarted)) listener.warn(warning.text());
    for (const std::string& warning : check_job(job, unstarted)) listener.warn(warning);
    check_overwrites(job);
    for (const std::string& warning : stale_frame_warnings(job)) listener.warn(warning);
    for (const std::string& warning : cache_version_warnings(job)) listener.warn(warning);
    OutputFolder folder(job.folder, job.options.accepts_any_build);
    JobRunner(job, std::move(simulation), folder, listener, stats).execute();
    for (const std::string& warning : output_version_warnings(job)) listener.warn(warning);
}

}  // namespace mote
