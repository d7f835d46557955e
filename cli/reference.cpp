#include "shot/scene/reference.hpp"

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"

namespace mote {

void add_reference_command(CLI::App& app) {
    app.add_subcommand("reference", "Print every scene setting, as Markdown.")
        ->footer("Example:\n  mote reference > reference.md")
        ->callback([] { print_result(scene_reference()); });
}

}  // namespace mote
