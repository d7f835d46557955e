#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>

#include "cli/shot_flags.hpp"
#include "shot/batch/finished_work.hpp"
#include "shot/preflight.hpp"

namespace mote {
namespace {

/// Finished work in the output folder is no fault of the scene, so here it is only a warning.
bool warn_of_refusal(const Order& order) {
    try {
        refuse_to_lose_work(order);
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
        const std::vector<Remark> warnings = warnings_of(scene, &simulation);
        for (const Remark& warning : warnings) spdlog::info("warning: {}{}", warning.text(), warning.excerpt());
        check_order(flags.order_of(scene), &simulation);
        check_folders(flags.order_of(scene));
        const std::size_t count = warnings.size() + (warn_of_refusal(flags.order_of(scene)) ? 1 : 0);
        print_result(fmt::format("{}: no errors, {}\n", flags.scene, counted(count, "warning")));
    } catch (const SceneError& error) {
        throw Error(error.with_excerpts());
    }
}

}  // namespace

void add_check_command(CLI::App& app) {
    const auto flags = std::make_shared<ShotFlags>();
    CLI::App& command =
        *app.add_subcommand("check", "Find every error in a scene that can be found without simulating.");
    flags->add_shot(command);
    add_memory_option(command, flags->memory);
    command.footer("Example:\n  mote check shot.yaml --memory-limit 8G");
    command.callback([flags] { flags->limit([&] { check_scene(*flags); }); });
}

}  // namespace mote
