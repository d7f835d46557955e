#pragma once

// The limits that Linux control groups, of version 1 or 2, put on a process.

#include <filesystem>
#include <optional>
#include <string>

namespace mote {

/// A process's control groups. Each limit is the tightest among those groups and their parents.
struct Cgroups {
    std::string membership;      ///< The text of /proc/self/cgroup.
    std::filesystem::path root;  ///< Where the hierarchies are mounted.

    static Cgroups of_this_process();

    /// Returns the memory limit in bytes, if there is one.
    std::optional<double> memory_limit() const;
    /// Returns the seconds of processor time that the process may use in a second, if that is limited.
    std::optional<double> cpu_quota() const;
};

}  // namespace mote
