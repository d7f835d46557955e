#pragma once

// The limits that Linux control groups, of version 1 or 2, put on a process.

#include <filesystem>
#include <optional>
#include <string>

namespace mote {

/// Each limit is the tightest among the process's groups and their parents.
struct Cgroups {
    std::string membership;      ///< The text of /proc/self/cgroup.
    std::filesystem::path root;  ///< Where the hierarchies are mounted.

    static Cgroups of_this_process();

    /// In bytes.
    std::optional<double> memory_limit() const;
    /// In processors: the seconds of processor time that it may use in a second.
    std::optional<double> cpu_quota() const;
};

}  // namespace mote
