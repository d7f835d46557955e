#include "shot/reference.hpp"

#include <CLI/CLI.hpp>
#include <iostream>

#include "cli/commands.hpp"
#include "core/error.hpp"

namespace mote {

void add_reference_command(CLI::App& app) {
    app.add_subcommand("reference", "Print every scene setting, as Markdown.")->callback([] {
        if (!(std::cout << scene_reference() << std::flush)) throw Error("cannot write to standard output");
    });
}

}  // namespace mote
