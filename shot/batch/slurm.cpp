#include "shot/batch/slurm.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/runtime/text.hpp"
#include "io/files/input_file.hpp"
#include "io/files/subprocess.hpp"

namespace mote {
namespace {

bool is_plain(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '-' ||
           c == '.';
}

std::string shell_join(std::vector<std::string> words) {
    for (std::string& word : words) word = shell_quote(word);
    return fmt::format("{}", fmt::join(words, " "));
}

std::string only_flags(const std::vector<std::string>& outputs) {
    std::string flags;
    for (const std::string& output : outputs) flags.append(" --only=").append(shell_quote(output));
    return flags;
}

/// In a path with a backslash Slurm fills in no pattern, so there the jobs of a role share a log.
std::string log_pattern(const std::filesystem::path& stem, std::string_view numbers) {
    const char special = stem.native().find('\\') == std::string::npos ? '%' : '\\';
    std::string pattern;
    for (const char c : stem.native()) pattern.append(c == special ? 2 : 1, c);
    return pattern.append(special == '%' ? numbers : "").append(".log");
}

/// `flags` and `preamble` are shell text.
SlurmJob make_slurm_job(const std::string& role, const SlurmSubmission& submission, const std::string& flags,
                        const std::string& preamble = "") {
    std::string name = fmt::format("mote-{}-{}", submission.name, role);
    std::ranges::replace_if(name, std::not_fn(is_plain), '_');
    SlurmJob job{role,
                 {"--parsable", "--job-name=" + name,
                  "--output=" + log_pattern(submission.logs / role, preamble.empty() ? "-%j" : "-%A_%a"),
                  "--open-mode=append", "--requeue"},
                 ""};
    job.arguments.insert(job.arguments.end(), submission.options.begin(), submission.options.end());
    job.script = fmt::format(
        "#!/bin/sh\ncd {} || exit 2\n{}exec {} --threads \"${{SLURM_CPUS_PER_TASK:-$SLURM_CPUS_ON_NODE}}\" {}\n",
        shell_quote(std::filesystem::current_path().string()), preamble, shell_join(submission.command), flags);
    return job;
}

std::string dependency_flag(std::string_view id) { return fmt::format("--dependency=afterok:{}", id); }
constexpr const char* kill_on_failed_dependency = "--kill-on-invalid-dep=yes";

/// sbatch takes any start of a long option that is at least as long as `shortest`.
bool abbreviates(std::string_view argument, std::string_view option, std::string_view shortest) {
    const std::string_view name(argument.begin(), std::ranges::find(argument, '='));
    return name.starts_with(shortest) && option.starts_with(name);
}

/// `sbatch --parsable` prints `number` or `number;cluster`. A site's own wrapper may print other lines too.
std::optional<SlurmJobId> job_id_in(std::string_view output) {
    std::optional<SlurmJobId> id;
    while (!output.empty()) {
        const std::string_view line = trimmed(take_line(output));
        const std::string_view number = line.substr(0, line.find(';'));
        if (!number.empty() && std::ranges::all_of(number, [](char c) { return c >= '0' && c <= '9'; }))
            id = {std::string(number), std::string(line.substr(std::min(line.size(), number.size() + 1)))};
    }
    return id;
}

void cancel(const SlurmJobId& id) {
    std::vector<std::string> command{"scancel", id.number};
    if (!id.cluster.empty()) command.insert(command.begin() + 1, "--clusters=" + id.cluster);
    Subprocess(std::move(command)).finish();
}

}  // namespace

void SlurmSubmission::add_options(std::span<const std::string> arguments) {
    for (const std::string& argument : arguments) {
        if (argument.starts_with("-a") || abbreviates(argument, "--array", "--ar"))
            throw Error("--sbatch={}: mote makes the array itself; use --chunk, or --max-running to throttle it",
                        argument);
        // --quiet is dropped: it would hide the job's id, which the next job waits for. sbatch's other output is not
        // shown anyway.
        if (argument != "-Q" && !abbreviates(argument, "--quiet", "--qu")) options.push_back(argument);
    }
}

std::vector<SlurmJob> slurm_jobs(const FarmPlan& plan, const SlurmSubmission& submission) {
    std::vector<SlurmJob> jobs;
    if (!plan.checkpoints.empty())
        jobs.push_back(make_slurm_job(
            "simulate", submission,
            "--checkpoints-only --frames=" + frame_list(plan.checkpoints) + only_flags(submission.outputs)));
    if (!plan.chunks.empty()) {
        std::string choice = "case $SLURM_ARRAY_TASK_ID in\n";
        std::vector<int> tasks;
        for (const FarmPlan::Chunk& chunk : plan.chunks) {
            choice += fmt::format("  {}) frames={} ;;\n", chunk.number, frame_list(chunk.frames));
            tasks.push_back(static_cast<int>(chunk.number));
        }
        jobs.push_back(make_slurm_job("frames", submission,
                                      "--defer-movies --frames=\"$frames\"" + only_flags(submission.outputs),
                                      choice + "esac\n"));
        const std::string throttle = submission.max_running > 0 ? fmt::format("%{}", submission.max_running) : "";
        jobs.back().arguments.push_back("--array=" + frame_list(tasks, ':') + throttle);
    }
    if (!plan.movies.empty())
        jobs.push_back(make_slurm_job("movie", submission, "--frames=" + submission.frames + only_flags(plan.movies)));
    return jobs;
}

std::string submission_script(std::span<const SlurmJob> jobs, const SlurmSubmission& submission) {
    std::string text = fmt::format("#!/bin/sh\nset -e\nmkdir -p {}\n", shell_quote(submission.logs.string()));
    for (const SlurmJob& job : jobs) {
        std::string end = "END";
        while (job.script.find("\n" + end + "\n") != std::string::npos) end += '_';
        const std::string waiting = &job == jobs.data()
                                        ? ""
                                        : fmt::format(" {} {} ${{cluster:+\"--clusters=$cluster\"}}",
                                                      dependency_flag("\"${job%%;*}\""), kill_on_failed_dependency);
        text += fmt::format("\njob=$(sbatch {}{} <<'{}'\n{}{}\n)\necho \"{} ${{job%%;*}}\"\n",
                            shell_join(job.arguments), waiting, end, job.script, end, job.role);
        if (&job != &jobs.back()) text += "case $job in *\\;*) cluster=${job#*;} ;; *) cluster= ;; esac\n";
    }
    return text;
}

std::vector<SlurmJobId> submit_jobs(std::span<const SlurmJob> jobs, const SlurmSubmission& submission) {
    std::error_code error;
    std::filesystem::create_directories(submission.logs, error);
    if (error) throw Error("cannot make the folder {}: {}", submission.logs.string(), error.message());
    std::vector<SlurmJobId> ids;
    for (const SlurmJob& job : jobs) {
        std::vector<std::string> command = job.arguments;
        command.insert(command.begin(), "sbatch");
        if (!ids.empty())
            command.insert(command.end(), {dependency_flag(ids.back().number), kill_on_failed_dependency});
        // Given several clusters, Slurm picks one per job, but a job can depend only on a job of the same cluster.
        if (!ids.empty() && !ids.back().cluster.empty()) command.push_back("--clusters=" + ids.back().cluster);
        Subprocess sbatch(std::move(command));
        sbatch.send(job.script);
        const Subprocess::Result result = sbatch.finish();
        if (const std::optional<SlurmJobId> id = job_id_in(result.output); result.has_succeeded && id) {
            ids.push_back(*id);
            continue;
        }
        std::ranges::for_each(ids, cancel);
        if (result.has_succeeded)
            throw Error(
                "sbatch took the job '{}' but printed no id, so the others are not submitted; look for it with "
                "squeue:\n{}{}",
                job.role, result.output, result.errors);
        throw Error("Slurm refused the job '{}', so none is submitted:\n{}", job.role, result.errors);
    }
    return ids;
}

}  // namespace mote
