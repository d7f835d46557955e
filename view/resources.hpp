#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "core/runtime/memory.hpp"

namespace mote {

using Seconds = std::chrono::duration<double>;
using SteadyClock = std::chrono::steady_clock;

/// Wakes the threads and the pages that wait for the viewer's state to change. It may be used under any lock.
class ChangeSignal {
public:
    std::uint64_t revision() const { return revision_; }
    void notify() {
        const std::scoped_lock lock(mutex_);
        ++revision_;
        changed_.notify_all();
    }
    void wait_after(std::uint64_t seen, Seconds timeout, const std::stop_token& stop = {}) {
        std::unique_lock lock(mutex_);
        changed_.wait_for(lock, stop, timeout, [&] { return revision_ != seen; });
    }

private:
    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::atomic<std::uint64_t> revision_ = 1;
};

/// How many bytes the viewer keeps of what it can make again. Over half of the limit is left for the work itself.
class MemoryBudget {
public:
    /// After `tighten`, the caches and the memory watchdog have caught up by this time.
    static constexpr Seconds settling_time{0.1};

    double for_frames() const { return share_ * memory_limit() / 4; }
    double for_layers() const { return share_ * memory_limit() / 8; }
    /// JPEGs are what plays, and are small, so some are always kept.
    double for_jpegs() const { return (1 + share_) * memory_limit() / 32; }

    /// Makes room after some work has run out of memory. Returns false if there is no more to give up.
    bool tighten() {
        const std::scoped_lock lock(mutex_);
        // One excess interrupts all the threads, and counts once.
        if (SteadyClock::now() < tightened_at_ + settling_time) return true;
        if (share_ == 0) return false;
        share_ = share_ == 1 ? 0.25 : 0;
        tightened_at_ = SteadyClock::now();
        return true;
    }
    void reset() { share_ = 1; }

private:
    std::mutex mutex_;
    std::atomic<double> share_ = 1;
    SteadyClock::time_point tightened_at_;
};

/// What all parts of a viewer share.
struct ViewResources {
    int threads = 0;
    ChangeSignal changes{};
    MemoryBudget budget{};
};

}  // namespace mote
