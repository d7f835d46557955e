#include <CLI/CLI.hpp>

#include "cli/shot_flags.hpp"
#include "core/runtime/interruption.hpp"
#include "view/viewer.hpp"

namespace mote {
namespace {

struct ViewFlags : ViewOptions {
    std::string memory;
};

[[noreturn]] void view_until_signal(const ViewFlags& flags) {
    using namespace std::chrono_literals;
    if (flags.fps && !(*flags.fps >= 0.01 && *flags.fps <= 1000))
        throw Error("--fps {}: must be from 0.01 to 1000", *flags.fps);
    if (!flags.memory.empty()) set_memory_limit(flags.memory);
    const Viewer viewer(flags);
    print_result(fmt::format("Press Ctrl-C to stop. The viewer is at {}\n", viewer.address()));
    while (stop_signal() == 0) std::this_thread::sleep_for(10ms);
    // There is nothing to save, so the process ends without waiting for its threads. They get just long enough to
    // remove the temporary files of usdcat.
    std::this_thread::sleep_for(30ms);
    std::_Exit(exit_signalled + stop_signal());
}

}  // namespace

void add_view_command(CLI::App& app) {
    const auto flags = std::make_shared<ViewFlags>();
    CLI::App& command =
        *app.add_subcommand("view", "Show a scene in a browser as you edit it, or play finished outputs.");
    command.add_option("PATH", flags->path, "A scene's YAML file, or a folder, a sequence or a file to play.")
        ->required()
        ->type_name("");
    command.add_option("--port", flags->port, "The port on 127.0.0.1. Default: 0, which takes a free one.")
        ->type_name("N")
        ->check(CLI::Range(0, 65535).description(""));
    command.add_option("--frame", flags->frame, "The frame to show first. Default: the middle one.")->type_name("N");
    add_set_option(command, flags->overrides);
    command.add_option("--fps", flags->fps, "Play finished files at this rate. Default: their own, or else 24.")
        ->type_name("RATE");
    add_threads_option(command, flags->threads);
    add_memory_option(command, flags->memory);
    command.footer("Example:\n  mote view shot.yaml");
    command.callback([flags] { view_until_signal(*flags); });
}

}  // namespace mote
