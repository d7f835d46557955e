#pragma once

#include <string_view>

namespace CLI {  // NOLINT(readability-identifier-naming): the library's name.
class App;
}

namespace mote {

/// After a signal, the exit status is this plus its number.
inline constexpr int exit_signalled = 128;

/// Writes to standard output, and throws Error if that fails.
void print_result(std::string_view text);

/// Writes "warning: " and the text to standard error.
void print_warning(const std::string& text);

void add_threads_option(CLI::App& command, int& threads);

/// Each function below adds a subcommand, whose callback does the work and throws if it fails.
void add_run_command(CLI::App& app);
void add_view_command(CLI::App& app);
void add_render_command(CLI::App& app);
void add_diff_command(CLI::App& app, bool& has_found_difference);
void add_info_command(CLI::App& app);
void add_convert_command(CLI::App& app);
void add_reference_command(CLI::App& app);
void add_check_command(CLI::App& app);
void add_schema_command(CLI::App& app);
void add_wedge_command(CLI::App& app);
void add_submit_command(CLI::App& app);
void add_init_command(CLI::App& app);
void add_man_command(CLI::App& app);
void add_completion_command(CLI::App& app);

}  // namespace mote
