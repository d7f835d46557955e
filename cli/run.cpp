#include "shot/run.hpp"

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"

namespace mote {
namespace {

struct RunFlags {
    std::string scene;
    std::string folder;
    std::optional<std::string> frames;
    std::vector<std::string> only;
    std::vector<std::string> overrides;
    int threads = 0;
    bool preview = false;
    bool guides = false;
    std::string stats;
};

void run(const RunFlags& flags) {
    Stats stats;
    Scene scene = load_scene(flags.scene, flags.overrides);
    if (!flags.only.empty()) keep_only_outputs(scene, flags.only);
    if (flags.preview) scene.studio.reduce_to_preview();
    if (flags.guides) scene.studio.guides = scene.guides;
    const FrameRange all = scene.world.clock.frames;
    const FrameSelection frames = flags.frames ? FrameSelection(*flags.frames, all) : FrameSelection(all);
    const std::filesystem::path folder =
        flags.folder.empty() ? "out" / std::filesystem::path(flags.scene).stem() : std::filesystem::path(flags.folder);
    std::error_code ignored;
    if (std::filesystem::equivalent(flags.stats, flags.scene, ignored))
        throw Error("--stats {}: that is the scene", flags.stats);
    // Opened first, so that a bad path is not found only after the run.
    std::optional<StagedFile> stats_file;
    if (!flags.stats.empty() && flags.stats != "-") stats_file.emplace(flags.stats, folder / bookkeeping_folder);

    Progress progress;
    for (const std::string& warning : scene.warnings) progress.warn(warning);
    run_shot(scene, frames, folder, progress, stats);
    if (stats_file) {
        stats_file->write(to_json(stats));
        stats_file->commit();
    }
    progress.finish(stats, folder);
    if (flags.stats == "-") print_result(to_json(stats));
}

}  // namespace

void add_run_command(CLI::App& app) {
    const auto flags = std::make_shared<RunFlags>();
    CLI::App& command = *app.add_subcommand("run", "Simulate a scene and write its outputs.");
    command.add_option("SCENE", flags->scene, "The scene's YAML file.")->required()->type_name("");
    command.add_option("-o,--output", flags->folder, "The output folder. Default: out/<scene name>.")->type_name("DIR");
    command
        .add_option("--frames", flags->frames,
                    "The frames to write, such as 1010-1020x2,1040. It never changes their content.")
        ->type_name("LIST");
    command.add_option("--only", flags->only, "Write only this output. Repeatable.")
        ->type_name("OUTPUT")
        ->allow_extra_args(false);
    command.add_option("--set", flags->overrides, "Override a setting with a YAML value; null removes it. Repeatable.")
        ->type_name("PATH=VALUE")
        ->allow_extra_args(false);
    command.add_option("--threads", flags->threads, "Default: one a core. It never changes the output.")
        ->type_name("N")
        ->check(CLI::Range(1, 4096).description(""));
    command.add_flag("--preview", flags->preview, "Render at a quarter of the width and height, with few samples.");
    command.add_flag("--guides", flags->guides, "Draw emitters, obstacles and force regions over the pictures.");
    command.add_option("--stats", flags->stats, "Write counts, timings and peak memory as JSON; - is standard output.")
        ->type_name("FILE");
    command.footer("Example:\n  mote run scenes/pour.yaml --frames 24 --only beauty --set render.samples=64");
    command.callback([flags] { with_threads(flags->threads, [&] { run(*flags); }); });
}

}  // namespace mote
