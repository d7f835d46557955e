#include "io/files/staging.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <charconv>
#include <chrono>
#include <csignal>
#include <fstream>
#include <random>

#include "core/runtime/digest.hpp"

namespace mote {
namespace {

constexpr std::string_view staging_extension = ".part";
constexpr std::chrono::hours abandoned_after(48);

/// Returns a prefix shared by exactly the processes that see one another under the same process ids: one boot and one
/// PID namespace.
const std::string& machine_prefix() {
    static const std::string prefix = [] {
        std::string boot;
        std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
        std::error_code error;
        const std::filesystem::path pid_namespace = std::filesystem::read_symlink("/proc/self/ns/pid", error);
        if (boot.empty() || error) boot = std::to_string(std::random_device()());
        return digest_of_all({boot, pid_namespace.string()}).substr(0, 16) + "-";
    }();
    return prefix;
}

bool is_abandoned(const std::filesystem::path& file) {
    const std::string name = file.filename().string();
    pid_t owner = 0;
    if (name.starts_with(machine_prefix()))
        std::from_chars(name.data() + machine_prefix().size(), name.data() + name.size(), owner);
    if (owner > 0) return kill(owner, 0) != 0 && errno == ESRCH;
    std::error_code error;
    const auto changed = std::filesystem::last_write_time(file, error);
    return !error && changed < std::filesystem::file_time_type::clock::now() - abandoned_after;
}

}  // namespace

std::string next_staging_name() {
    static std::atomic<std::uint64_t> count = 0;
    return fmt::format("{}{}-{}{}", machine_prefix(), getpid(), count++, staging_extension);
}

std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> paths;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
        paths.push_back(entry->path());
    return paths;
}

void remove_abandoned_files(const std::filesystem::path& staging_folder) {
    for (const std::filesystem::path& file : entries_of(staging_folder)) {
        std::error_code ignored;
        if (file.extension() == staging_extension && is_abandoned(file)) std::filesystem::remove(file, ignored);
    }
}

}  // namespace mote
