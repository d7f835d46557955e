#include "core/runtime/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "core/runtime/cgroup.hpp"
#include "core/runtime/interruption.hpp"

namespace mote {

namespace {

thread_local double parallel_savings_seconds = 0;

/// Runs a loop on this thread and records the time that more threads could save: on enough of them, a loop takes as
/// long as its longest item.
void run_serially(std::size_t count, const std::function<void(std::size_t)>& work) {
    const auto clock = [] {
        return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count() -
               parallel_savings_seconds;
    };
    const double began = clock();
    double last = began;
    double longest = 0;
    for (std::size_t i = 0; i < count; ++i) {
        work(i);
        const double before = std::exchange(last, clock());
        longest = std::max(longest, last - before);
    }
    parallel_savings_seconds += last - began - longest;
}

}  // namespace

double parallelizable_seconds() { return parallel_savings_seconds; }

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work) {
    const auto do_item = [&, policy = GracePeriod::current()](std::size_t i) {
        const GracePeriod grace_period(policy);
        throw_if_interrupted();
        work(i);
    };
    if (count == 1) return do_item(0);
    if (thread_count() == 1) return run_serially(count, do_item);
    // The context is isolated, or a failure in an outer loop would cut this one short and it would return as if done.
    tbb::task_group_context own(tbb::task_group_context::isolated);
    tbb::parallel_for(std::size_t{0}, count, do_item, own);
}

void parallel_chunks(std::size_t count, std::size_t chunk_size,
                     const std::function<void(std::size_t, std::size_t)>& work) {
    parallel_for(chunk_count(count, chunk_size),
                 [&](std::size_t chunk) { work(chunk * chunk_size, std::min(count, (chunk + 1) * chunk_size)); });
}

std::vector<std::exception_ptr> parallel_invoke(std::span<const std::function<void()>> jobs) {
    std::vector<std::exception_ptr> failures(jobs.size());
    tbb::parallel_for(std::size_t{0}, jobs.size(), [&](std::size_t i) {
        try {
            jobs[i]();
        } catch (...) {
            failures[i] = std::current_exception();
        }
    });
    return failures;
}

int default_thread_count() {
    const double cores = tbb::info::default_concurrency();
    return static_cast<int>(std::min(cores, std::ceil(Cgroups::of_this_process().cpu_quota().value_or(cores))));
}

void with_threads(int threads, const std::function<void()>& work) {
    const int count = threads > 0 ? threads : default_thread_count();
    // The arena asks for the threads; the control lets it have more than there are cores.
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, static_cast<std::size_t>(count));
    tbb::task_arena(count).execute(work);
}

void run_isolated(const std::function<void()>& work) { tbb::this_task_arena::isolate(work); }

int thread_count() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace mote
