#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <thread>

namespace mote {

/// What no job may plan to exceed, in bytes: the one that was set, or else the least of the
/// machine's memory, its cgroup's and the process's own limits.
double memory_limit();
/// The same, less what the process holds now.
double available_memory();
/// "this machine's 25.2 GB", "the --memory-limit of 8G"
std::string describe_memory_limit();

/// Takes a size as `parse_memory_size` does.
void set_memory_limit(const std::string& size);
/// "8G", "512MB", "1.5GiB", or bytes; K, M, G and T are powers of 1024. Throws Error for anything else.
double parse_memory_size(const std::string& size);

/// The most memory that this process has held, in bytes.
double peak_memory();

/// "1.5 GB"
std::string describe_bytes(double bytes);

/// While it lives, holding more than the limit interrupts the work. It catches what estimates miss.
class MemoryWatchdog {
public:
    MemoryWatchdog();

private:
    std::jthread thread_;
};

}  // namespace mote
