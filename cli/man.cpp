#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"

namespace mote {
namespace {

/// Escapes text for roff. The result is safe even at the start of a line.
std::string as_roff(std::string_view text) {
    std::string escaped = "\\&";
    for (const char letter : text) {
        if (letter == '-' || letter == '\\') escaped += '\\';
        escaped += letter == '\'' ? "\\(aq" : std::string(1, letter == '\\' ? 'e' : letter);
    }
    return escaped;
}

std::string man_section(const CLI::App& command) {
    std::string usage = "mote " + command.get_name();
    std::string options;
    for (const CLI::Option* option : command.get_options()) {
        if (option == command.get_help_ptr()) continue;
        const std::string name = option->get_name(option->get_positional(), !option->get_positional());
        const bool shows_value = !option->get_positional() && option->get_items_expected_max() > 0;
        const std::string value = shows_value ? option->get_type_name() : "";
        if (option->get_positional()) usage += option->get_required() ? " " + name : fmt::format(" [{}]", name);
        options += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", as_roff(name),
                               as_roff(value.substr(0, value.find(":INT"))), as_roff(option->get_description()));
    }
    const std::string footer = command.get_footer();
    return fmt::format(".SS {}\n{}\n{}.PP\nExample:\n.RS\n{}\n.RE\n", as_roff(usage),
                       as_roff(command.get_description()), options,
                       as_roff(footer.substr(footer.find_first_not_of(' ', footer.find('\n') + 1))));
}

std::string man_page(const CLI::App& app) {
    std::string page = fmt::format(R"(.TH MOTE 1 "" "mote {}"
.nh
.ad l
.SH NAME
mote \- an offline particle simulator and renderer
.SH SYNOPSIS
.B mote
.I COMMAND
.RI [ OPTION ...]
.SH DESCRIPTION
{}
Results go to standard output; logs, progress and errors to standard error.
.SH COMMANDS
)",
                                   MOTE_VERSION, as_roff(app.get_description()));
    for (const CLI::App* command : app.get_subcommands({})) page += man_section(*command);
    return page + R"(.SH EXIT STATUS
0 on success; 1 if \fBdiff\fR finds a difference; 2 for any error; 128 + n after signal n.
.SH FILES
.TP
.I .mote/
In an output folder: checkpoints, checksums and temporary files.
.SH SEE ALSO
The manual, in \fIshare/doc/mote\fR where mote is installed. Begin with \fIdocs/tutorial.md\fR.
)";
}

}  // namespace

void add_man_command(CLI::App& app) {
    app.add_subcommand("man", "Print the man page.")->footer("Example:\n  mote man > mote.1")->callback([&app] {
        print_result(man_page(app));
    });
}

}  // namespace mote
