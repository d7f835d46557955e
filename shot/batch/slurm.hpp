#pragma once

#include "shot/batch/farm_plan.hpp"

namespace mote {

/// Slurm's default limit on the indices of an array.
inline constexpr std::size_t max_array_tasks = 1000;

/// One call of sbatch, with the script that it submits.
struct SlurmJob {
    std::string role;                    ///< The role is "simulate", "frames" or "movie".
    std::vector<std::string> arguments;  ///< The arguments for sbatch.
    std::string script;
};

/// The settings that all Slurm jobs of one shot share.
struct SlurmSubmission {
    std::string name;
    std::filesystem::path logs;        ///< The absolute path of the log folder.
    std::vector<std::string> command;  ///< The command that resumes the shot from the current folder.
    std::string frames;                ///< All requested frames, as `--frames` takes them.
    std::vector<std::string> outputs;  ///< The requested outputs; empty means all.
    std::vector<std::string> options;  ///< The sbatch arguments of every job.
    std::size_t max_running = 0;       ///< How many tasks of the array may run at once; 0 for any number.

    /// Adds the user's arguments for sbatch. Throws Error for one that would break the jobs.
    void add_options(std::span<const std::string> arguments);
};

/// Identifies a submitted job. Its number is unique only within its cluster.
struct SlurmJobId {
    std::string number;
    std::string cluster;  ///< This is empty for the local cluster.
};

/// Returns the jobs that carry out a plan. Each job depends on the one before it.
std::vector<SlurmJob> slurm_jobs(const FarmPlan& plan, const SlurmSubmission& submission);

/// Returns a shell script that does what `submit_jobs` does.
std::string submission_script(std::span<const SlurmJob> jobs, const SlurmSubmission& submission);

/// Submits the jobs and returns their ids. If Slurm refuses one, cancels the others and throws Error.
std::vector<SlurmJobId> submit_jobs(std::span<const SlurmJob> jobs, const SlurmSubmission& submission);

}  // namespace mote
