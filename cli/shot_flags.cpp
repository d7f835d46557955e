#include "cli/shot_flags.hpp"

#include <CLI/CLI.hpp>

#include "cli/progress_reporter.hpp"
#include "core/runtime/memory.hpp"
#include "core/runtime/parallel.hpp"

namespace mote {

void ShotFlags::add_shot_options(CLI::App& command) {
    command.add_option("SCENE", scene, "The scene's YAML file.")->required()->type_name("");
    command.add_option("-o,--output", folder, "The output folder. Default: out/<scene name>.")->type_name("DIR");
    command
        .add_option("--frames", frames,
                    "The frames to write, such as 1010-1020x2,1040. It never changes their content.")
        ->type_name("LIST");
    command.add_option("--only", only, "Write only this output. Repeatable.")
        ->type_name("OUTPUT")
        ->allow_extra_args(false);
    add_set_option(command, overrides);
    command.add_flag("--preview", preview,
                     "Render at a quarter of the width and height, with few samples, into preview/.");
    command.add_flag("--guides", guides,
                     "Draw emitters, gases, obstacles and force regions over the pictures, into preview/.");
}

void add_set_option(CLI::App& command, std::vector<std::string>& overrides) {
    command.add_option("--set", overrides, "Override a setting with a YAML value; null removes it. Repeatable.")
        ->type_name("PATH=VALUE")
        ->allow_extra_args(false);
}

void add_memory_option(CLI::App& command, std::string& memory) {
    command
        .add_option("--memory-limit", memory,
                    "Refuse work that needs more, such as 8G. Default: what the machine or its cgroup has.")
        ->type_name("SIZE");
}

void add_any_build_flag(CLI::App& command, BatchOptions& options) {
    command.add_flag("--any-build", options.accepts_any_build,
                     "Resume from the files and checkpoints of other builds of mote too.");
}

void add_overwrite_flag(CLI::App& command, BatchOptions& options) {
    command.add_flag("--overwrite", options.overwrites,
                     "Replace some frames of a finished shot, or the outputs of another scene of this name.");
}

void ShotFlags::add_run_options(CLI::App& command) {
    add_threads_option(command, threads);
    add_memory_option(command, memory);
    CLI::Option* const resume = command.add_flag(
        "--resume", options.resumes, "Keep the files that are intact and up to date, and write only the rest.");
    add_any_build_flag(command, options);
    command.get_option("--any-build")->needs(resume);
    add_overwrite_flag(command, options);
}

void ShotFlags::add_output_options(CLI::App& command) {
    command.add_flag("--defer-movies", options.defers_movies,
                     "Keep the frames of a movie or an Alembic file for a later run with --resume to join.");
    command.add_option("--stats", stats, "Write counts, timings and peak memory as JSON; - is standard output.")
        ->type_name("FILE");
}

Scene ShotFlags::load(const std::vector<std::string>& more_overrides,
                      const std::vector<std::string>& more_outputs) const {
    const auto joined = [](std::vector<std::string> first, const std::vector<std::string>& second) {
        first.insert(first.end(), second.begin(), second.end());
        return first;
    };
    Scene loaded = load_scene(scene, joined(overrides, more_overrides));
    if (!only.empty()) keep_only_outputs(loaded, joined(only, more_outputs));
    if (preview) loaded.render_setup.reduce_to_preview();
    if (guides) loaded.render_setup.guides = loaded.guides;
    Digest& render_setup = loaded.provenance.render_setup.settings;
    if (preview || guides)
        render_setup = digest_of_all({render_setup, preview ? "preview" : "", guides ? "guides" : ""});
    if ((preview || guides) && !previews_in_own_folder) redirect_to_preview(loaded);
    return loaded;
}

std::filesystem::path ShotFlags::output_folder() const {
    const auto path = folder.empty() ? "out" / std::filesystem::path(scene).stem() : std::filesystem::path(folder);
    return (preview || guides) && previews_in_own_folder ? path / preview_folder : path;
}

Job ShotFlags::make_job(const Scene& loaded) const {
    const FrameRange all = loaded.world.clock.frames;
    Job job{loaded, frames ? FrameSelection(*frames, all) : FrameSelection(all), output_folder(), options};
    job.options.is_default_folder = folder.empty();
    job.options.is_preview = preview || guides;
    return job;
}

void ShotFlags::run_with_limits(const std::function<void()>& work) const {
    if (!memory.empty()) set_memory_limit(memory);
    with_threads(threads, work);
}

void ShotFlags::run_job(Job job, RunStats& counts) const {
    std::error_code ignored;
    if (std::filesystem::equivalent(stats, scene, ignored)) throw Error("--stats {}: that is the scene", stats);
    const bool has_file = !stats.empty() && stats != "-";
    const std::filesystem::path staging = job.folder / metadata_folder;
    if (has_file) {
        job.reports.emplace_back(stats);
        const StagedFile trial(stats, staging);  // A bad path fails here, before the run.
    }
    ProgressReporter progress;
    run_shot(job, progress, counts);
    if (has_file) {
        StagedFile file(stats, staging);
        file.write(to_json(counts));
        file.commit();
    }
    progress.finish(counts, job.options.is_preview ? job.folder / preview_folder : job.folder);
    if (stats == "-") print_result(to_json(counts));
}

}  // namespace mote
