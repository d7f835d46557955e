#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>

#include "cli/shot_flags.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "io/input_file.hpp"
#include "io/process.hpp"
#include "shot/batch/finished_work.hpp"
#include "shot/batch/slurm.hpp"
#include "shot/preflight.hpp"

namespace mote {
namespace {

struct SubmitFlags : ShotFlags {
    std::string partition, time;
    std::size_t chunk = 10;
    std::size_t max_running = 0;
    std::vector<std::string> sbatch;
    bool prints = false;
};

SlurmShot slurm_shot(const SubmitFlags& flags, const Order& order, const FarmPlan& plan) {
    const std::filesystem::path folder = std::filesystem::absolute(order.folder);
    SlurmShot shot{std::filesystem::path(flags.scene).stem().string(),
                   folder / bookkeeping_folder / "logs",
                   {own_program(), "run", std::filesystem::absolute(flags.scene).string(), "-o", folder.string(),
                    "--resume", "--fingerprint", plan.fingerprint},
                   frame_list(order.frames.list()),
                   flags.only,
                   {},
                   flags.max_running};
    for (const std::string& assignment : flags.overrides) shot.command.push_back("--set=" + assignment);
    if (flags.preview) shot.command.emplace_back("--preview");
    if (flags.guides) shot.command.emplace_back("--guides");
    if (flags.options.accepts_any_build) shot.command.emplace_back("--any-build");
    if (flags.options.overwrites) shot.command.emplace_back("--overwrite");
    if (!flags.partition.empty()) shot.options.push_back("--partition=" + flags.partition);
    if (!flags.time.empty()) shot.options.push_back("--time=" + flags.time);
    if (flags.threads > 0) shot.options.push_back(fmt::format("--cpus-per-task={}", flags.threads));
    if (!flags.memory.empty()) {
        shot.options.push_back(fmt::format("--mem={:.0f}M", std::ceil(parse_memory_size(flags.memory) / 0x1p20)));
        shot.command.push_back("--memory-limit=" + flags.memory);
    }
    shot.add_options(flags.sbatch);
    return shot;
}

void submit_scene(const SubmitFlags& flags) {
    // The nodes may have far more memory than this machine.
    set_memory_limit(flags.memory.empty() ? "16T" : flags.memory);
    const Scene scene = flags.load();
    if (scene.outputs.empty()) throw Error("{}: the scene has no 'outputs'", flags.scene);
    Order order = flags.order_of(scene);
    order.options.resumes = true;
    Order checked = order;
    checked.options.resumes = false;       // The tasks resume, but a trial must not slip into a finished shot that way.
    checked.options.defers_movies = true;  // Only the nodes need ffmpeg.
    const Simulation simulation(scene.world);
    for (const Remark& warning : warnings_of(scene, &simulation)) spdlog::info("warning: {}", warning.text());
    check_order(checked, &simulation);
    check_folders(checked);
    refuse_to_lose_work(checked);
    const FarmPlan plan(order, flags.chunk, most_array_tasks);
    const SlurmShot shot = slurm_shot(flags, order, plan);
    const std::vector<SlurmJob> jobs = slurm_jobs(plan, shot);
    if (jobs.empty()) return spdlog::info("nothing to submit: all of {} is up to date", order.folder.string());
    if (flags.prints) return print_result(submission_script(jobs, shot));
    const std::vector<SlurmJobId> ids = naming_errors("submit", [&] { return submit_jobs(jobs, shot); });
    for (std::size_t i = 0; i < jobs.size(); ++i) print_result(fmt::format("{} {}\n", jobs[i].role, ids[i].number));
    if (!ids.front().cluster.empty()) spdlog::info("the jobs are on the cluster {}", in_quotes(ids.front().cluster));
    spdlog::info("submitted {}, with {} of frames; the logs go to {}", counted(jobs.size(), "job"),
                 counted(plan.chunks.size(), "chunk"), shot.logs.string());
}

}  // namespace

void add_submit_command(CLI::App& app) {
    const auto flags = std::make_shared<SubmitFlags>();
    CLI::App& command = *app.add_subcommand("submit", "Run on Slurm whatever of a shot is missing or out of date.");
    flags->add_shot(command);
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
