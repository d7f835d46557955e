#include "core/runtime/memory.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmath>
#include <condition_variable>
#include <fstream>

#include "core/error.hpp"
#include "core/runtime/cgroup.hpp"
#include "core/runtime/interruption.hpp"
#include "core/runtime/text.hpp"

namespace mote {
namespace {

struct MemoryLimit {
    double bytes;
    std::string description;
};

double page_bytes() { return static_cast<double>(sysconf(_SC_PAGESIZE)); }

MemoryLimit limit_of_machine() {
    const double physical = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * page_bytes();
    MemoryLimit limit{physical, "this machine's " + describe_bytes(physical)};
    const auto tighten = [&](double bytes, std::string_view owner) {
        if (bytes < limit.bytes) limit = {bytes, fmt::format("{} {}", owner, describe_bytes(bytes))};
    };
    tighten(Cgroups::of_this_process().memory_limit().value_or(physical), "this cgroup's");
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
        rlimit own{};
        if (getrlimit(resource, &own) == 0) tighten(static_cast<double>(own.rlim_cur), "this process's ulimit of");
    }
    return limit;
}

MemoryLimit& current_limit() {
    static MemoryLimit limit = limit_of_machine();
    return limit;
}

/// Returns the resident bytes, less the pages of programs and libraries, which the system can drop.
double resident_memory() {
    double size = 0;
    double resident = 0;
    double of_files = 0;
    std::ifstream("/proc/self/statm") >> size >> resident >> of_files;
    return (resident - of_files) * page_bytes();
}

bool is_over_limit() {
    if (resident_memory() <= memory_limit()) return false;
    malloc_trim(0);  // The excess may be free memory that the allocator has kept.
    return resident_memory() > memory_limit();
}

}  // namespace

// glibc would reach these values by itself, but only once a block of 32 MB had been freed.
void keep_freed_memory() {
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

double memory_limit() { return current_limit().bytes; }

double available_memory() { return memory_limit() - resident_memory(); }

std::string describe_memory_limit() { return current_limit().description; }

void set_memory_limit(const std::string& size) {
    current_limit() = {parse_memory_size(size), "the --memory-limit of " + size};
}

double parse_memory_size(const std::string& size) {
    std::string text = lower_case(trimmed(size));
    if (text.ends_with('b')) text.resize(text.size() - (text.ends_with("ib") ? 2 : 1));
    const std::size_t unit = text.empty() ? std::string::npos : std::string_view("kmgt").find(text.back());
    if (unit != std::string::npos) text.pop_back();
    const int bits = unit == std::string::npos ? 0 : 10 * static_cast<int>(unit + 1);
    const double bytes = std::ldexp(parse_number(trimmed(text)).value_or(0), bits);
    if (!(bytes >= 0x1p20 && bytes <= 0x1p60))
        throw Error("--memory-limit {}: expected a size of at least 1M, such as 512M or 8G", size);
    return bytes;
}

// The peak of getrusage() outlives exec, so it would be that of a larger program that started this one.
double peak_memory() {
    std::ifstream status("/proc/self/status");
    double kilobytes = 0;
    for (std::string word; status >> word;) {
        if (word == "VmHWM:") status >> kilobytes;
    }
    return 1024 * kilobytes;
}

std::string describe_bytes(double bytes) {
    if (bytes < 1e6) return fmt::format("{:.0f} kB", std::ceil(bytes / 1e3));
    return bytes < 1e9 ? fmt::format("{:.0f} MB", bytes / 1e6) : fmt::format("{:.1f} GB", bytes / 1e9);
}

MemoryWatchdog::MemoryWatchdog()
    : thread_([](const std::stop_token& stop) {
          std::mutex mutex;
          std::unique_lock lock(mutex);
          std::condition_variable_any alarm;
          while (!stop.stop_requested()) {
              set_memory_exceeded(is_over_limit());
              // Sleeps until the process could reach the limit by allocating 20 GB a second.
              const std::chrono::duration<double> pause(std::clamp(available_memory() / 20e9, 0.002, 0.2));
              alarm.wait_for(lock, stop, pause, [] { return false; });
          }
          set_memory_exceeded(false);
      }) {}

}  // namespace mote
