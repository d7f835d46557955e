#include "shot/tools/info.hpp"

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "core/runtime/parallel.hpp"

namespace mote {

void add_info_command(CLI::App& app) {
    struct Flags {
        std::string path;
        bool as_json = false;
    };
    const auto flags = std::make_shared<Flags>();
    CLI::App& command = *app.add_subcommand("info",
                                            "Describe a cache, mesh, volume, image, movie, sequence or scene, or list "
                                            "the objects in Alembic, USD or glTF.");
    command.add_option("PATH", flags->path, "A file, or a sequence with #### for the frame.")
        ->required()
        ->type_name("");
    command.add_flag("--json", flags->as_json, "Print it as JSON.");
    command.footer("Example:\n  mote info 'out/shot/cache/sparks.####.bgeo'");
    command.callback(
        [flags] { with_threads(0, [&] { print_result(describe_path(flags->path, flags->as_json, print_warning)); }); });
}

}  // namespace mote
