#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "shot/scene/gallery.hpp"

namespace mote {
namespace {

std::string completion_script(const CLI::App& app) {
    std::string commands;
    std::string flags;
    for (const CLI::App* command : app.get_subcommands({})) {
        commands += command->get_name() + " ";
        std::string own;
        for (const CLI::Option* option : command->get_options()) {
            if (!option->get_lnames().empty()) own += " --" + option->get_lnames().front();
        }
        flags += fmt::format("    {}) words='{}' ;;\n", command->get_name(), own.substr(1));
    }
    std::string scenes;
    for (const GalleryScene& scene : gallery_scenes()) scenes += " " + scene.name;
    return fmt::format(R"(# Completion for mote, in bash. Where it offers nothing, bash offers file names.
_mote() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  elif [[ ${{COMP_WORDS[1]}} == init && ${{COMP_WORDS[COMP_CWORD - 1]}} != @(-o|--output) ]]; then
    words='{}'
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _mote mote
)",
                       commands, flags, scenes.substr(1));
}

}  // namespace

void add_completion_command(CLI::App& app) {
    app.add_subcommand("completion", "Print a script that completes commands and flags in bash.")
        ->footer("Example:\n  source <(mote completion)")
        ->callback([&app] { print_result(completion_script(app)); });
}

}  // namespace mote
