#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <thread>

namespace mote {

/// Returns the bytes that no job may plan to exceed: the limit that was set, or else the least of the machine's memory,
/// its cgroup's and the process's own limits.
double memory_limit();
/// Returns the memory limit less what the process holds now, in bytes.
double available_memory();
/// Describes the limit, such as "this machine's 25.2 GB" or "the --memory-limit of 8G".
std::string describe_memory_limit();

/// Takes a size as `parse_memory_size` does.
void set_memory_limit(const std::string& size);
/// Parses "8G", "512MB", "1.5GiB", or bytes; K, M, G and T are powers of 1024. Throws Error for anything else.
double parse_memory_size(const std::string& size);

/// Has the allocator keep some freed memory, so that each step of a solver does not ask the system for its arrays anew.
/// The MemoryWatchdog gives it back when it is needed.
void keep_freed_memory();

/// The most memory that this process has held, in bytes.
double peak_memory();

/// Formats a size in decimal units, such as "1.5 GB".
std::string describe_bytes(double bytes);

/// A thread that interrupts the work while the process holds more than the limit. It catches what estimates miss.
class MemoryWatchdog {
public:
    MemoryWatchdog();

private:
    std::jthread thread_;
};

}  // namespace mote
