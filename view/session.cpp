#include "view/session.hpp"

#include "core/runtime/interruption.hpp"
#include "view/failure.hpp"

namespace mote {
namespace {

/// A simulation that takes longer than this to reach the playhead shows the frames that it passes.
constexpr std::chrono::milliseconds stand_in_delay{400};
constexpr std::chrono::milliseconds progress_interval{100};

SessionState::Listed listed(const Picture& picture) {
    return {picture.request.frame, picture.id, picture.request.quality};
}

}  // namespace

Session::Session(ViewResources& resources, Controls controls) : resources_(resources), controls_(std::move(controls)) {
    thread_ = std::jthread([this](const std::stop_token& stop) {
        const std::stop_callback on_stop(stop, [this] {
            const std::scoped_lock lock(mutex_);
            abandon_task();
        });
        with_threads(resources_.threads, [&] { serve(stop); });
    });
}

void Session::abandon_task() {
    if (running_) running_->cancellation.request_stop();
}

void Session::begin_loading() {
    const std::scoped_lock lock(mutex_);
    is_loading_ = true;
    resources_.changes.notify();
}

// The old source ends after the lock is released, since that waits for its simulation's thread.
void Session::set_source(std::shared_ptr<const Source> source) {
    const std::scoped_lock lock(mutex_);
    source_.swap(source);
    if (source && source->simulation() != source_->simulation()) {
        source->simulation()->cancel();
        resources_.budget.reset();
    }
    if (source && running_ && source->key_of(running_->task.frame) != source_->key_of(running_->task.frame))
        abandon_task();
    if (source && source->outline().sequence != source_->outline().sequence) {
        pictures_ = {};
        latest_.reset();
    }
    pictures_.keep_up_to_date(*source_);
    is_loading_ = false;
    load_errors_.clear();
    render_errors_.clear();
    stand_in_due_ = SteadyClock::now() + stand_in_delay;
    settle_controls();
    resources_.changes.notify();
}

void Session::set_load_errors(std::vector<Diagnostic> errors) {
    const std::scoped_lock lock(mutex_);
    is_loading_ = false;
    load_errors_ = std::move(errors);
    resources_.changes.notify();
}

void Session::set_controls(Controls controls) {
    const std::scoped_lock lock(mutex_);
    const Controls old = std::exchange(controls_, std::move(controls));
    if (!source_) return;
    settle_controls();
    const bool has_new_view = old.camera != controls_.camera || old.display.layer != controls_.display.layer;
    if (has_new_view || old.quality != controls_.quality) render_errors_.clear();
    if (controls_.camera) pictures_.keep_free_camera(*controls_.camera);
    if (old.frame != controls_.frame) stand_in_due_ = SteadyClock::now() + stand_in_delay;
    if (running_) {
        // A draft is finished even for a camera that has moved on, or none would appear while the camera moves.
        const bool is_stale = old.camera != controls_.camera && running_->task.quality > Quality::draft;
        if (is_stale || scheduler().should_abandon(running_->task)) abandon_task();
    }
    resources_.changes.notify();
}

/// Brings the playhead, the layer and the camera within what the source has.
void Session::settle_controls() {
    const Source::Outline& outline = source_->outline();
    const std::vector<int>& frames = outline.frames;
    controls_.frame =
        *std::lower_bound(frames.begin(), frames.end() - 1, controls_.frame.value_or(frames[(frames.size() - 1) / 2]));
    if (std::ranges::count(outline.layers, controls_.display.layer) == 0) controls_.display.layer = color_layer;
    if (outline.is_flat) controls_.camera.reset();
}

std::shared_ptr<const Source> Session::source() const {
    const std::scoped_lock lock(mutex_);
    return source_;
}

Controls Session::controls() const {
    const std::scoped_lock lock(mutex_);
    return controls_;
}

SessionState Session::state() const {
    const std::scoped_lock lock(mutex_);
    SessionState state;
    state.revision = resources_.changes.revision();
    state.source = source_;
    state.is_loading = is_loading_;
    state.controls = controls_;
    for (const PicturePtr& one : pictures_.all(controls_, PictureCache::Version::current))
        state.pictures.push_back(listed(*one));
    for (const PicturePtr& one : pictures_.all(controls_, PictureCache::Version::before))
        state.before.push_back(listed(*one));
    if (latest_ && latest_->can_show(controls_.display)) state.latest = listed(*latest_);
    if (running_ && running_->task.quality)
        state.work = {running_->task.frame, *running_->task.quality, running_->share};
    if (source_ && source_->simulation()) state.simulation = source_->simulation()->status();
    state.errors = !load_errors_.empty() ? load_errors_ : state.simulation.errors;
    for (const auto& [frame, errors] : render_errors_) state.failed.push_back(frame);
    if (state.errors.empty() && !render_errors_.empty()) {
        const int playhead = controls_.frame.value_or(0);
        const int frame = render_errors_.contains(playhead) ? playhead : state.failed.front();
        state.errors = render_errors_.at(frame);
        for (Diagnostic& error : state.errors) error.message = fmt::format("frame {}: {}", frame, error.message);
    }
    return state;
}

PicturePtr Session::find(std::uint64_t id) const {
    return latest_ && latest_->id == id ? latest_ : pictures_.with_id(id);
}

std::optional<Picture> Session::picture(std::uint64_t id) const {
    const std::scoped_lock lock(mutex_);
    const PicturePtr found = find(id);
    return found ? std::optional(*found) : std::nullopt;
}

std::shared_ptr<const std::string> Session::jpeg(std::uint64_t id, const Display& display) {
    const std::optional<Picture> copy = picture(id);
    if (!copy || !copy->can_show(display)) return nullptr;
    if (copy->is_encoded_for(display)) return copy->jpeg;
    auto encoded = std::make_shared<const std::string>(jpeg_of(*copy->rendering.layers, display));
    const std::scoped_lock lock(mutex_);
    if (const PicturePtr found = find(id); found && display == controls_.display) {
        found->jpeg = encoded;
        found->encoded_for = display;
    }
    return encoded;
}

Scheduler Session::scheduler() const {
    const auto simulation = source_->simulation();
    const auto state_of = [this, is_simulated = simulation != nullptr,
                           status = simulation ? simulation->status() : SimulationCache::Status{}](int frame) {
        if (render_errors_.contains(frame) || (status.failed_at && frame >= *status.failed_at))
            return FrameState::failed;
        return !is_simulated || std::ranges::binary_search(status.held, frame) ? FrameState::available
                                                                               : FrameState::awaited;
    };
    return {source_->outline(), pictures_, controls_, state_of, resources_.budget};
}

/// Returns a draft of the frame that the simulation has reached, if the artist has waited long for the playhead's.
std::optional<PictureTask> Session::stand_in_task(const Schedule& schedule) {
    if (schedule.task || !schedule.is_for_playhead || SteadyClock::now() < stand_in_due_ ||
        pictures_.find(*schedule.needed, controls_))
        return std::nullopt;
    const std::optional<int> reached = source_->simulation()->status().reached;
    if (!reached || pictures_.find(*reached, controls_) ||
        (latest_ && latest_->request.frame == *reached && latest_->request.camera == controls_.camera &&
         latest_->key == source_->key_of(*reached)))
        return std::nullopt;
    return PictureTask{*reached, Quality::draft};
}

void Session::serve(const std::stop_token& stop) {
    while (!stop.stop_requested() && stop_signal() == 0) {
        std::unique_lock lock(mutex_);
        const std::uint64_t seen = resources_.changes.revision();
        pictures_.fit(resources_.budget, controls_);
        // While a save is being read, the threads are left to that.
        const Schedule schedule = source_ && !is_loading_ ? scheduler().next() : Schedule{};
        if (source_ && source_->simulation())
            source_->simulation()->set_demand(
                {controls_.frame.value_or(0), schedule.needed, !schedule.is_for_playhead && !is_loading_});
        if (const std::optional<PictureTask> task = schedule.task ? schedule.task : stand_in_task(schedule)) {
            render(*task, !schedule.task, lock);
            resources_.changes.notify();
        } else {
            lock.unlock();
            resources_.changes.wait_after(seen, schedule.is_for_playhead ? progress_interval : Seconds(60), stop);
        }
    }
}

void Session::report_progress(double share) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || !running_ || SteadyClock::now() < progress_due_) return;
    progress_due_ = SteadyClock::now() + progress_interval;
    running_->share = share;
    resources_.changes.notify();
}

void Session::render(const PictureTask& task, bool is_stand_in, std::unique_lock<std::mutex>& lock) {
    const auto began = SteadyClock::now();
    auto source = source_;
    const Controls controls = controls_;
    const PictureRequest request{task.frame, task.quality.value_or(Quality::draft), controls.camera,
                                 controls.display.layer};
    const std::uint64_t id = task.quality ? ++last_id_ : pictures_.find(task.frame, controls)->id;
    const std::stop_token cancelled = running_.emplace(Running{task}).cancellation.get_token();
    progress_due_ = began + progress_interval;
    resources_.changes.notify();
    lock.unlock();

    const std::string key = source->key_of(task.frame);
    PicturePtr made;
    std::vector<Diagnostic> errors;
    try {
        const CancellationScope cancellation(cancelled);
        if (!task.quality) {
            jpeg(id, controls.display);
        } else if (const auto rendering =
                       source->render(request, [this](std::string_view, double share) { report_progress(share); })) {
            made = std::make_shared<Picture>(Picture{
                id, request, key, *rendering,
                std::make_shared<const std::string>(jpeg_of(*rendering->layers, controls.display)), controls.display});
        }
    } catch (const Interrupted&) {
        made.reset();
    } catch (const std::exception& failure) {
        const bool may_retry = is_lack_of_memory(failure) && resources_.budget.tighten();
        if (!may_retry) errors = faults_of(failure);
        if (may_retry) make_room();
    }
    source.reset();

    lock.lock();
    running_.reset();
    // Stand-ins take at most a fifth of the time.
    if (is_stand_in)
        stand_in_due_ =
            SteadyClock::now() + std::max<SteadyClock::duration>(stand_in_delay, 4 * (SteadyClock::now() - began));
    if (key != source_->key_of(task.frame)) return;
    if (!errors.empty() && !is_stand_in && controls.camera == controls_.camera &&
        request.layer == controls_.display.layer)
        render_errors_[task.frame] = errors;
    if (!made) return;
    if (is_stand_in || task.frame == controls.frame) latest_ = made;
    if (request.camera == controls_.camera && std::ranges::binary_search(source_->outline().frames, task.frame))
        pictures_.add(made);
}

void Session::make_room() {
    {
        const std::scoped_lock lock(mutex_);
        pictures_.fit(resources_.budget, controls_);
        if (source_->simulation()) source_->simulation()->set_demand({controls_.frame.value_or(0)});
    }
    std::this_thread::sleep_for(MemoryBudget::settling_time);
}

}  // namespace mote
