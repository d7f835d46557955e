#pragma once

#include "shot/batch/farm_plan.hpp"

namespace mote {

/// Slurm's default limit on the indices of an array.
inline constexpr std::size_t max_array_tasks = 1000;

struct SlurmJob {
    std::string role;                    ///< One word.
    std::vector<std::string> arguments;  ///< For sbatch.
    std::string script;
};

struct SlurmSubmission {
    std::string name;
    std::filesystem::path logs;        ///< A folder, as an absolute path.
    std::vector<std::string> command;  ///< Resumes the shot, from the current folder.
    std::string frames;                ///< All that were asked for.
    std::vector<std::string> outputs;  ///< The same; none means all.
    std::vector<std::string> options;  ///< For sbatch.
    std::size_t max_running = 0;       ///< How many tasks of the array may run at once; 0 for any number.

    /// Adds the user's arguments for sbatch. Throws Error for one that would break the jobs.
    void add_options(std::span<const std::string> arguments);
};

/// A job's number means something only on its own cluster.
struct SlurmJobId {
    std::string number;
    std::string cluster;  ///< Empty for the local one.
};

/// Each waits for the one before.
std::vector<SlurmJob> slurm_jobs(const FarmPlan& plan, const SlurmSubmission& submission);

/// A shell script that does what `submit_jobs` does.
std::string submission_script(std::span<const SlurmJob> jobs, const SlurmSubmission& submission);

/// Returns their ids. If Slurm refuses one, cancels the others and throws Error.
std::vector<SlurmJobId> submit_jobs(std::span<const SlurmJob> jobs, const SlurmSubmission& submission);

}  // namespace mote
