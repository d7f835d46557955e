#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/runtime/parallel.hpp"

namespace mote {

enum class Phase { load, simulate, snapshot, volume, render, write, checkpoint };
inline constexpr std::array phase_names{"load", "simulate", "snapshot", "volume", "render", "write", "checkpoint"};

/// Wall-clock seconds, by the kind of work that they went to.
class Timings {
public:
    /// Charges the time since the last call, or since construction, to `work`.
    void charge(Phase phase);
    /// The same for jobs that ran side by side, which share that time in proportion to their own.
    void charge_concurrent(std::span<const Timings> tasks);

    double of(Phase phase) const { return seconds_.at(static_cast<std::size_t>(phase)); }
    /// Of that, what no number of threads would shorten. Known only when there is one.
    double serial(Phase phase) const { return of(phase) - parallel_seconds_.at(static_cast<std::size_t>(phase)); }
    double total() const;

private:
    double lap();

    std::chrono::steady_clock::time_point mark_ = std::chrono::steady_clock::now();
    double parallel_mark_ = parallelizable_seconds();
    std::array<double, phase_names.size()> seconds_{}, parallel_seconds_{};
};

struct RunStats {
    struct EmitterCounts {
        std::string name;
        std::uint64_t born = 0;
        std::uint64_t alive = 0;      ///< On the last frame simulated.
        std::uint64_t peak = 0;       ///< On any frame.
        std::uint64_t divisions = 1;  ///< Of a substep, at most.
        bool has_skipped = false;
    };

    std::vector<EmitterCounts> emitters;  ///< Empty if nothing was simulated.
    std::uint64_t particle_steps = 0;
    std::uint64_t frames_simulated = 0;
    std::uint64_t files_written = 0;
    std::uint64_t bytes_written = 0;
    std::uint64_t files_kept = 0;
    std::uint64_t checkpoints_written = 0;
    Timings timings;
};

/// Includes the thread count and the process's peak memory so far.
std::string to_json(const RunStats& stats);

}  // namespace mote
