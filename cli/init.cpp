#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "io/files/subprocess.hpp"
#include "shot/scene/gallery.hpp"

namespace mote {
namespace {

struct InitFlags {
    std::string name, folder;
    bool replaces = false;
};

void list_gallery() {
    for (const auto& [name, summary] : gallery_scenes()) print_result(fmt::format("{:<14}{}\n", name, summary));
}

void start_from_gallery(const InitFlags& flags) {
    const auto paths = write_gallery_scene(flags.name, flags.folder, flags.replaces);
    for (const std::filesystem::path& path : paths) print_result(path.string() + "\n");
    spdlog::info("to see it as you edit it: mote view {}", shell_quote(paths.front().string()));
}

}  // namespace

void add_init_command(CLI::App& app) {
    const auto flags = std::make_shared<InitFlags>();
    CLI::App& command =
        *app.add_subcommand("init", "Write a gallery scene here to start from. Without a name, list them.");
    CLI::Option* const name = command.add_option("NAME", flags->name, "A scene of the gallery.")->type_name("");
    command.add_option("-o,--output", flags->folder, "Write it into this folder.")->type_name("DIR")->needs(name);
    command.add_flag("--force", flags->replaces, "Replace files of the same names.")->needs(name);
    command.footer("Example:\n  mote init campfire");
    command.callback([flags, name] { name->empty() ? list_gallery() : start_from_gallery(*flags); });
}

}  // namespace mote
