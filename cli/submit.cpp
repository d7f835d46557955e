#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>

#include "cli/shot_flags.hpp"
#include "core/runtime/memory.hpp"
#include "core/runtime/parallel.hpp"
#include "io/files/input_file.hpp"
#include "io/files/subprocess.hpp"
#include "shot/batch/overwrite_check.hpp"
#include "shot/batch/slurm.hpp"
#include "shot/pipeline/preflight.hpp"

namespace mote {
namespace {

struct SubmitFlags : ShotFlags {
    std::string partition, time;
    std::size_t chunk = 10;
    std::size_t max_running = 0;
    std::vector<std::string> sbatch;
    bool prints = false;
};

SlurmSubmission make_submission(const SubmitFlags& flags, const Job& job, const FarmPlan& plan) {
    const std::filesystem::path folder = std::filesystem::absolute(job.folder);
    SlurmSubmission submission{std::filesystem::path(flags.scene).stem().string(),
                               folder / metadata_folder / "logs",
                               {executable_path(), "run", std::filesystem::absolute(flags.scene).string(), "-o",
                                folder.string(), "--resume", "--fingerprint", plan.fingerprint},
                               frame_list(job.frames.list()),
                               flags.only,
                               {},
                               flags.max_running};
    for (const std::string& assignment : flags.overrides) submission.command.push_back("--set=" + assignment);
    if (flags.preview) submission.command.emplace_back("--preview");
    if (flags.guides) submission.command.emplace_back("--guides");
    if (flags.options.accepts_any_build) submission.command.emplace_back("--any-build");
    if (flags.options.overwrites) submission.command.emplace_back("--overwrite");
    if (!flags.partition.empty()) submission.options.push_back("--partition=" + flags.partition);
    if (!flags.time.empty()) submission.options.push_back("--time=" + flags.time);
    if (flags.threads > 0) submission.options.push_back(fmt::format("--cpus-per-task={}", flags.threads));
    if (!flags.memory.empty()) {
        submission.options.push_back(fmt::format("--mem={:.0f}M", std::ceil(parse_memory_size(flags.memory) / 0x1p20)));
        submission.command.push_back("--memory-limit=" + flags.memory);
    }
    submission.add_options(flags.sbatch);
    return submission;
}

void submit_scene(const SubmitFlags& flags) {
    // The nodes may have far more memory than this machine.
    set_memory_limit(flags.memory.empty() ? "16T" : flags.memory);
    const Scene scene = flags.load();
    if (scene.outputs.empty()) throw Error("{}: the scene has no 'outputs'", flags.scene);
    Job job = flags.make_job(scene);
    job.options.resumes = true;
    Job checked = job;
    checked.options.resumes = false;       // The tasks resume, but a trial must not slip into a finished shot that way.
    checked.options.defers_movies = true;  // Only the nodes need ffmpeg.
    const Simulation simulation(scene.world);
    for (const Diagnostic& warning : scene_warnings(scene, &simulation)) spdlog::info("warning: {}", warning.text());
    for (const std::string& warning : check_job(checked, &simulation)) spdlog::info("warning: {}", warning);
    check_folders(checked);
    check_overwrites(checked);
    const FarmPlan plan(job, flags.chunk, max_array_tasks);
    const SlurmSubmission submission = make_submission(flags, job, plan);
    const std::vector<SlurmJob> jobs = slurm_jobs(plan, submission);
    if (jobs.empty()) return spdlog::info("nothing to submit: all of {} is up to date", job.folder.string());
    if (flags.prints) return print_result(submission_script(jobs, submission));
    const std::vector<SlurmJobId> ids = with_error_prefix("submit", [&] { return submit_jobs(jobs, submission); });
    for (std::size_t i = 0; i < jobs.size(); ++i) print_result(fmt::format("{} {}\n", jobs[i].role, ids[i].number));
    if (!ids.front().cluster.empty()) spdlog::info("the jobs are on the cluster {}", in_quotes(ids.front().cluster));
    spdlog::info("submitted {}, with {} of frames; the logs go to {}", pluralize(jobs.size(), "job"),
                 pluralize(plan.chunks.size(), "chunk"), submission.logs.string());
}

}  // namespace

void add_submit_command(CLI::App& app) {
    const auto flags = std::make_shared<SubmitFlags>();
    CLI::App& command = *app.add_subcommand("submit", "Run on Slurm whatever of a shot is missing or out of date.");
    flags->add_shot_options(command);
    command.add_option("-p,--partition", flags->partition, "Slurm's partition.")->type_name("NAME");
    command.add_option("-t,--time", flags->time, "The time limit of each job, as Slurm takes it: 90 or 2:00:00.")
        ->type_name("TIME");
    command.add_option("--memory,--mem,--memory-limit", flags->memory, "The memory of each job, such as 8G.")
        ->type_name("SIZE");
    command.add_option("--threads", flags->threads, "The processors of each job. Default: the cluster's, usually 1.")
        ->type_name("N")
        ->check(CLI::Range(1, 4096).description(""));
    command.add_option("--chunk", flags->chunk, "The frames of each task. Default: 10.")
        ->type_name("N")
        ->check(CLI::Range(1, 1000000000).description(""));
    command.add_option("--max-running", flags->max_running, "How many tasks may run at once. Default: any number.")
        ->type_name("N")
        ->check(CLI::Range(1, 1000000000).description(""));
    command
        .add_option("--sbatch", flags->sbatch, "Another argument for sbatch, as in --sbatch=--account=fx. Repeatable.")
        ->type_name("ARGUMENT")
        ->allow_extra_args(false);
    command.add_flag("--print,--dry-run", flags->prints, "Print the scripts, and submit nothing.");
    add_any_build_flag(command, flags->options);
    add_overwrite_flag(command, flags->options);
    command.footer("Example:\n  mote submit shot.yaml --partition render --time 2:00:00 --memory 16G --threads 16");
    command.callback([flags] { with_threads(0, [&] { submit_scene(*flags); }); });
}

}  // namespace mote
