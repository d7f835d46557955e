#include "shot/run.hpp"

#include <algorithm>
#include <set>

#include "core/interruption.hpp"
#include "core/memory.hpp"
#include "shot/batch/finished_work.hpp"
#include "shot/batch/playhead.hpp"
#include "shot/batch/versions.hpp"
#include "shot/cache_reader.hpp"
#include "shot/preflight.hpp"

namespace mote {
namespace {

/// A mean that favours recent frames, since shots grow heavier as they go.
class RecentMean {
public:
    void add(double value) {
        sum_ = sum_ * memory + value;
        weight_ = weight_ * memory + 1;
    }
    double value() const { return weight_ > 0 ? sum_ / weight_ : 0; }

private:
    static constexpr double memory = 0.7;
    double sum_ = 0;
    double weight_ = 0;
};

class Run {
public:
    /// `simulation` is null for a replay.
    Run(const Order& order, std::unique_ptr<Simulation> simulation, OutputFolder& folder, RunListener& listener,
        Stats& stats)
        : order_(order),
          folder_(folder),
          listener_(listener),
          stats_(stats),
          recipes_(order),
          agenda_(order, recipes_, folder),
          deliveries_(order, recipes_, folder, stats, std::bind_front(&Run::warn_once, this)),
          checkpoints_(order.scene, recipes_, folder),
          cache_(order, std::bind_front(&Run::warn_once, this)) {
        if (simulation) playhead_.emplace(order, std::move(simulation), deliveries_, checkpoints_, listener, stats);
        stats.files_kept = agenda_.files_kept();
        for (const std::string& note : agenda_.notes()) listener.note(note);
        stats.timings.charge(Work::load);
    }

    void carry_out() {
        try {
            order_.options.only_checkpoints ? leave_checkpoints() : write_frames();
            if (playhead_) playhead_->save_if_affordable();
            deliveries_.finish(agenda_);
        } catch (const std::exception&) {
            if (playhead_ && stop_signal() != 0) playhead_->save_on_stopping();
            throw;
        }
        if (!playhead_ || !is_shot_complete(order_, recipes_, folder_)) return;
        checkpoints_.thin(checkpoints_.frames());
        checkpoints_.remove_others();
    }

private:
    void warn_once(const std::string& message) {
        const std::lock_guard lock(warnings_mutex_);
        if (warnings_.insert(message).second) listener_.warn(message);
    }

    void leave_checkpoints() {
        std::vector<int> missing;
        for (const int frame : order_.frames.list())
            order_.options.resumes&& checkpoints_.holds(frame) ? checkpoints_.pin(frame) : missing.push_back(frame);
        for (const int frame : missing) {
            last_to_simulate_ = missing.back();
            reach(frame);
            playhead_->save();
            report(frame, playhead_->simulation().alive(), 0);
        }
    }

    void write_frames() {
        for (const Agenda::Entry& entry : agenda_.entries)
            last_to_simulate_ = entry.cache ? last_to_simulate_ : entry.frame;
        try {
            for (const Agenda::Entry& entry : agenda_.entries) write_frame(entry);
        } catch (const std::exception&) {
            deliveries_.flush();
            throw;
        }
        deliveries_.flush();
    }

    void write_frame(const Agenda::Entry& entry) {
        throw_if_interrupted();
        if (!entry.cache) reach(entry.frame);
        const double began = stats_.timings.total();
        if (entry.cache && order_.replay) order_.scene.provenance.contents->of_file(*entry.cache);
        if (entry.cache) cache_.load(*entry.cache);
        stats_.timings.charge(Work::load);

        Deliveries::Hooks hooks;
        hooks.snapshot = [&](AttributeSet attributes, const EmitterSet& emitters) {
            return entry.cache ? cache_.snapshot(entry.frame, attributes, emitters)
                               : playhead_->simulation().snapshot(attributes, emitters);
        };
        if (!entry.cache && entry.frame < last_to_simulate_) hooks.simulate_next = [&] { playhead_->advance(); };
        hooks.done = [this, &entry,
                      particles = entry.cache ? cache_.count() : playhead_->simulation().alive()](std::size_t files) {
            ++entries_done_;
            report(entry.frame, particles, files);
        };
        deliveries_.write(entry, hooks);
        writing_.add(stats_.timings.total() - began);
        if (entry.cache || playhead_->frame() == entry.frame) return;
        playhead_->settle();
        simulating_.add(0);
        is_unreported_ = true;
    }

    /// Reports the frames on the way, but not that one.
    void reach(int frame) {
        cache_.forget();
        if (std::exchange(is_unreported_, false) && playhead_->frame() < frame) report_passing();
        playhead_->skip_toward(frame);
        while (playhead_->frame() < frame) {
            const double began = stats_.timings.total();
            playhead_->advance();
            playhead_->settle();
            simulating_.add(stats_.timings.total() - began);
            if (playhead_->frame() < frame) report_passing();
        }
    }

    void report_passing() {
        deliveries_.flush();
        report(playhead_->frame(), playhead_->simulation().alive(), 0);
    }

    void report(std::int64_t frame, std::uint64_t particles, std::size_t files) {
        const std::int64_t entries_left = std::ssize(agenda_.entries) - entries_done_;
        const std::int64_t steps_left = greater<std::int64_t>(last_to_simulate_.value_or(frame) - frame, 0);
        const double now = stats_.timings.total();
        ++frames_done_;
        listener_.frame_done({frame, frames_done_, frames_done_ + greater(entries_left, steps_left), particles, files,
                              now - std::exchange(reported_at_, now),
                              static_cast<double>(steps_left) * simulating_.value() +
                                  static_cast<double>(entries_left) * writing_.value()});
    }

    const Order& order_;
    OutputFolder& folder_;
    RunListener& listener_;
    Stats& stats_;
    std::mutex warnings_mutex_;
    std::set<std::string> warnings_;
    Recipes recipes_;
    Agenda agenda_;
    Deliveries deliveries_;
    Checkpoints checkpoints_;
    CacheReader cache_;
    std::optional<Playhead> playhead_;

    // For the reports.
    RecentMean simulating_, writing_;
    std::optional<std::int64_t> last_to_simulate_;
    std::int64_t frames_done_ = 0, entries_done_ = 0;
    double reported_at_ = 0;
    bool is_unreported_ = false;  // The frame that the playhead has gone ahead to.
};

}  // namespace

void keep_only_outputs(Scene& scene, const std::vector<std::string>& names) {
    std::vector<std::string_view> known;
    known.reserve(scene.outputs.size());
    for (const Scene::NamedOutput& output : scene.outputs) known.emplace_back(output.name);
    for (const std::string& name : names) {
        if (std::ranges::find(known, name) == known.end())
            throw Error("--only {}: the scene has no such output{}", name, suggestion(name, known));
    }
    for (Scene::NamedOutput& output : scene.outputs)
        output.is_written = std::ranges::find(names, output.name) != names.end();
    const auto omitted = std::ranges::stable_partition(scene.outputs, [](const Scene::NamedOutput& named) {
        return named.is_written || named.output->shows_in_pictures() || named.output->holds_whole_frames() ||
               named.output->exposure(0);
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
            throw Error("--only {}: a cache gives only image, movie, volume and mesh outputs", named.name);
        if (named.output->shows_in_pictures())
            scene.warnings.push_back(
                {named.where,
                 fmt::format("the paint of output '{}' is not shown: a cache holds no strokes", named.name)});
    }
    std::erase_if(scene.outputs, [](const Scene::NamedOutput& named) { return named.output->needs_simulation(); });
    if (scene.outputs.empty())
        throw Error("the scene has no image, movie, volume or mesh output to write from a cache");
}

void run_shot(const Order& order, RunListener& listener, Stats& stats) {
    const MemoryWatch watch;
    auto simulation = order.replay ? nullptr : std::make_unique<Simulation>(order.scene.world);
    for (const Remark& warning : warnings_of(order.scene, simulation.get())) listener.warn(warning.text());
    check_order(order, simulation.get());
    refuse_to_lose_work(order);
    for (const std::string& warning : leftovers_of(order)) listener.warn(warning);
    for (const std::string& warning : warnings_of_cache(order)) listener.warn(warning);
    OutputFolder folder(order.folder, order.options.accepts_any_build);
    Run(order, std::move(simulation), folder, listener, stats).carry_out();
    for (const std::string& warning : warnings_of_outputs(order)) listener.warn(warning);
}

}  // namespace mote
