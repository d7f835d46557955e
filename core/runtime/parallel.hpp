#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <span>
#include <vector>

namespace mote {

/// Calls `work(i)` for each i below `count`, on TBB's threads. An exception reaches the caller, as do those of
/// `throw_if_interrupted`.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work);

/// Calls `work(begin, end)` for consecutive chunks. Their limits depend only on the arguments,
/// never on the number of threads.
void parallel_chunks(std::size_t count, std::size_t chunk_size,
                     const std::function<void(std::size_t, std::size_t)>& work);

constexpr std::size_t chunk_count(std::size_t count, std::size_t chunk_size) {
    return (count + chunk_size - 1) / chunk_size;
}

/// Runs every job to its own end, all sharing the threads. Returns what each threw, or null.
std::vector<std::exception_ptr> parallel_invoke(std::span<const std::function<void()>> jobs);

/// In a single-threaded run, returns how many of this thread's seconds so far unlimited threads could have saved.
double parallelizable_seconds();

/// Returns one thread for each core that the process may use, but no more than its cgroup's CPU quota can keep busy.
int default_thread_count();

/// Runs `work` with this many threads for all the loops inside it; 0 means the default.
void with_threads(int threads, const std::function<void()>& work);

/// Runs `work` so that this thread steals no outer task while its loops wait. Such a task could deadlock on a lock that
/// the caller holds.
void run_isolated(const std::function<void()>& work);

/// The number of threads that loops started from here will use.
int thread_count();

}  // namespace mote
