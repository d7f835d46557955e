#include "view/input_watcher.hpp"

#include "core/runtime/interruption.hpp"
#include "view/failure.hpp"

namespace mote {
namespace {

using namespace std::chrono_literals;

constexpr auto scan_interval = 15ms;
/// A failed load is tried again at this interval, since what it lacks need not be among the files that are known.
constexpr auto retry_interval = 500ms;
/// The kernel stamps files from a clock that lags by up to this.
constexpr auto stamp_lag = 20ms;

std::chrono::nanoseconds since_epoch() { return std::chrono::system_clock::now().time_since_epoch(); }

}  // namespace

InputWatcher::InputWatcher(const std::filesystem::path& path, Load load, Session& session, ViewResources& resources)
    : load_(std::move(load)), session_(session), resources_(resources), loaded_{{path, FileStamp::of(path)}} {
    watcher_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
}

void InputWatcher::watch(const std::stop_token& stop) {
    Stamps last_scan;
    std::string loaded_sequence;
    while (!stop.stop_requested()) {
        const auto began = SteadyClock::now();
        const std::string sequence = session_.controls().sequence;
        std::unique_lock lock(mutex_);
        Stamps scan = loaded_;
        for (auto& [file, stamp] : scan) stamp = FileStamp::of(file);
        // A file that has just changed again is still being written. A busy folder must not keep cancelling the load.
        const auto calls_for_load = [&](const auto& entry) {
            const auto& [file, stamp] = entry;
            return stamp != loaded_[file] && (stamp.is_folder ? !is_loading_ : stamp == last_scan[file]);
        };
        const bool is_changed = std::ranges::any_of(scan, calls_for_load) || sequence != loaded_sequence;
        const bool loads = is_changed || (retry_due_ && began >= *retry_due_);
        lock.unlock();
        const auto scan_time = SteadyClock::now() - began;
        if (loads) {
            loader_ = {};
            lock.lock();
            for (auto& [file, stamp] : loaded_) stamp = FileStamp::of(file);
            retry_due_.reset();
            lock.unlock();
            loaded_sequence = sequence;
            is_loading_ = true;
            if (is_changed) session_.begin_loading();
            loader_ = std::jthread([this, sequence](const std::stop_token& own) {
                with_threads(resources_.threads, [&] { load(own, sequence); });
                is_loading_ = false;
            });
        }
        last_scan = std::move(scan);
        std::this_thread::sleep_for(std::max<SteadyClock::duration>(scan_interval, 10 * scan_time));
    }
}

void InputWatcher::load(const std::stop_token& stop, const std::string& sequence) {
    const CancellationScope cancellation(stop);
    const auto began = since_epoch();
    try {
        const std::shared_ptr<const Source> source = load_(session_.source().get(), sequence);
        throw_if_interrupted();
        session_.set_source(source);
        watch_files(source->inputs(), began, false);
    } catch (const std::exception& failure) {
        if (stop.stop_requested() || stop_signal() != 0) return;
        if (is_lack_of_memory(failure)) resources_.budget.tighten();
        const std::vector<Diagnostic> faults = faults_of(failure);
        session_.set_load_errors(faults);
        std::vector<std::filesystem::path> files;
        for (const Diagnostic& fault : faults) {
            if (fault.where.source) files.emplace_back(fault.where.source->name);
        }
        watch_files(files, began, true);
        const std::scoped_lock lock(mutex_);
        retry_due_ = SteadyClock::now() + std::max<SteadyClock::duration>(retry_interval, 5 * (since_epoch() - began));
    }
}

void InputWatcher::watch_files(const std::vector<std::filesystem::path>& files, std::chrono::nanoseconds load_began,
                               bool keeps_others) {
    const std::scoped_lock lock(mutex_);
    Stamps watched = keeps_others ? loaded_ : Stamps{};
    for (const std::filesystem::path& file : files) {
        const FileStamp stamp = FileStamp::of(file);
        // A new file that changed during the load may have been read before that, so it counts as changed.
        const bool is_doubtful = stamp.changed > load_began - stamp_lag && stamp.changed <= since_epoch();
        watched[file] = loaded_.contains(file) ? loaded_[file] : (is_doubtful ? FileStamp{} : stamp);
    }
    loaded_ = std::move(watched);
}

}  // namespace mote
