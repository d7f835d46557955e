#include "shot/batch/wedge.hpp"

#include <CLI/CLI.hpp>

#include "cli/progress_reporter.hpp"
#include "cli/shot_flags.hpp"

namespace mote {
namespace {

struct WedgeFlags : ShotFlags {
    std::vector<std::string> parameters;
    std::optional<int> sheet_frame;
};

void wedge_scene(const WedgeFlags& flags) {
    const Wedge wedge{{flags.parameters.begin(), flags.parameters.end()},
                      flags.sheet_frame,
                      flags.output_folder(),
                      std::filesystem::path(flags.scene).filename().string(),
                      std::bind_front(&ShotFlags::load, &flags),
                      std::bind_front(&ShotFlags::make_job, &flags)};
    ProgressReporter progress;
    RunStats stats;
    run_wedge(wedge, progress, stats);
    progress.finish(stats, wedge.folder);
}

}  // namespace

void add_wedge_command(CLI::App& app) {
    const auto flags = std::make_shared<WedgeFlags>();
    flags->previews_in_own_folder = true;
    CLI::App& command =
        *app.add_subcommand("wedge", "Run a scene for each of some values, and make a labelled contact sheet.");
    command.add_option("--vary", flags->parameters, "A setting and its YAML values. Several multiply.")
        ->required()
        ->type_name("PATH=A,B,C")
        ->allow_extra_args(false);
    command.add_option("--sheet-frame", flags->sheet_frame, "The frame that the sheet shows. Default: the middle one.")
        ->type_name("F");
    flags->add_shot_options(command);
    flags->add_run_options(command);
    command.footer(
        "Example:\n  mote wedge shot.yaml --vary emitters.sparks.rate=1e4,4e4 --vary seed=1,2,3 --frames 24 --preview");
    command.callback([flags] { flags->run_with_limits([&] { wedge_scene(*flags); }); });
}

}  // namespace mote
