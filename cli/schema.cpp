#include "shot/scene/schema.hpp"

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"

namespace mote {

void add_schema_command(CLI::App& app) {
    app.add_subcommand("schema", "Print the JSON Schema of scenes, for editors.")
        ->footer("Example:\n  mote schema > mote.schema.json")
        ->callback([] { print_result(scene_schema()); });
}

}  // namespace mote
