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

/// When there is one thread: how much of its time so far any number of others could have spared it.
double parallelizable_seconds();

/// One for each core that the process may use, but no more than its cgroup's CPU quota can keep busy.
int default_thread_count();

/// Runs `work` with this many threads for all the loops inside it; 0 means the default.
void with_threads(int threads, const std::function<void()>& work);

/// Runs `work` so that, while its loops wait, this thread takes up no outer task: one that would
/// wait for a lock which the caller holds.
void run_isolated(const std::function<void()>& work);

/// The number of threads that loops started from here will use.
int thread_count();

}  // namespace mote
