#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>

#include "cli/shot_flags.hpp"
#include "shot/batch/overwrite_check.hpp"
#include "shot/pipeline/preflight.hpp"

namespace mote {
namespace {

/// Warns, and returns true, if a run would refuse to overwrite the output folder. That is no error in the scene.
bool warn_if_run_refused(const Job& job) {
    try {
        check_overwrites(job);
        return false;
    } catch (const Error& error) {
        print_warning(fmt::format("a run would be refused: {}", error.what()));
        return true;
    }
}

void check_scene(const ShotFlags& flags) {
    try {
        const Scene scene = flags.load();
        const Simulation simulation(scene.world);
        const std::vector<Diagnostic> warnings = scene_warnings(scene, &simulation);
        for (const Diagnostic& warning : warnings) spdlog::info("warning: {}{}", warning.text(), warning.excerpt());
        const std::vector<std::string> file_warnings = check_job(flags.make_job(scene), &simulation);
        for (const std::string& warning : file_warnings) spdlog::info("warning: {}", warning);
        check_folders(flags.make_job(scene));
        const std::size_t count =
            warnings.size() + file_warnings.size() + (warn_if_run_refused(flags.make_job(scene)) ? 1 : 0);
        print_result(fmt::format("{}: no errors, {}\n", flags.scene, pluralize(count, "warning")));
    } catch (const SceneError& error) {
        throw Error(error.with_excerpts());
    }
}

}  // namespace

void add_check_command(CLI::App& app) {
    const auto flags = std::make_shared<ShotFlags>();
    CLI::App& command =
        *app.add_subcommand("check", "Find every error in a scene that can be found without simulating.");
    flags->add_shot_options(command);
    add_memory_option(command, flags->memory);
    command.footer("Example:\n  mote check shot.yaml --memory-limit 8G");
    command.callback([flags] { flags->run_with_limits([&] { check_scene(*flags); }); });
}

}  // namespace mote
