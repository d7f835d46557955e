#include "core/runtime/cgroup.hpp"

#include <algorithm>
#include <fstream>
#include <functional>
#include <sstream>

namespace mote {
namespace {

/// `read(folder, is_version_2)` gives a group's own limit, or a number that is not above 0 if it has none.
std::optional<double> tightest_limit(const Cgroups& cgroups, const std::string& controller,
                                     const std::function<double(const std::filesystem::path&, bool)>& read) {
    std::optional<double> least;
    std::istringstream lines(cgroups.membership);
    for (std::string id, controllers, group;
         std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, group);) {
        const bool is_version_2 = controllers.empty();
        if (!is_version_2 && ("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
        for (std::filesystem::path part = std::filesystem::path(group).relative_path();; part = part.parent_path()) {
            const double limit = read(cgroups.root / controllers / part, is_version_2);
            if (limit > 0) least = std::min(limit, least.value_or(limit));
            if (part.empty()) break;
        }
    }
    return least;
}

}  // namespace

Cgroups Cgroups::of_this_process() {
    std::stringstream membership;
    membership << std::ifstream("/proc/self/cgroup").rdbuf();
    return {membership.str(), "/sys/fs/cgroup"};
}

std::optional<double> Cgroups::memory_limit() const {
    return tightest_limit(*this, "memory", [](const std::filesystem::path& folder, bool is_version_2) {
        double bytes = 0;
        std::ifstream(folder / (is_version_2 ? "memory.max" : "memory.limit_in_bytes")) >> bytes;
        return bytes;
    });
}

std::optional<double> Cgroups::cpu_quota() const {
    return tightest_limit(*this, "cpu", [](const std::filesystem::path& folder, bool is_version_2) {
        double quota = 0;
        double period = 0;
        if (is_version_2) {
            std::ifstream(folder / "cpu.max") >> quota >> period;
        } else {
            std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
            std::ifstream(folder / "cpu.cfs_period_us") >> period;
        }
        return period > 0 ? quota / period : 0;
    });
}

}  // namespace mote
