#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>

#include "cli/commands.hpp"
#include "core/error.hpp"
#include "core/runtime/interruption.hpp"
#include "core/runtime/memory.hpp"

namespace {

constexpr int exit_difference = 1;
constexpr int exit_error = 2;

/// Returns standard output. `std::cout` is redirected to standard error, because libraries such as OpenVDB log to it.
std::ostream& result_stream() {
    static std::ostream stream(std::cout.rdbuf(std::cerr.rdbuf()));
    return stream;
}

int run_command_line(int argc, char** argv) {
    CLI::App app("mote simulates particles, and writes them as point caches, volumes and images.", "mote");
    app.set_version_flag("--version", "mote " MOTE_VERSION);
    app.require_subcommand(0, 1);
    app.footer("Example:\n  mote init sparks\n  mote view sparks.yaml\n  mote run sparks.yaml --preview --only movie");
    mote::add_init_command(app);
    mote::add_view_command(app);
    mote::add_run_command(app);
    mote::add_render_command(app);
    bool has_found_difference = false;
    mote::add_diff_command(app, has_found_difference);
    mote::add_info_command(app);
    mote::add_convert_command(app);
    mote::add_check_command(app);
    mote::add_wedge_command(app);
    mote::add_submit_command(app);
    mote::add_schema_command(app);
    mote::add_reference_command(app);
    mote::add_man_command(app);
    mote::add_completion_command(app);
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error, result_stream(), std::cerr) == 0 ? 0 : exit_error;
    }
    if (!app.get_subcommands().empty()) return has_found_difference ? exit_difference : 0;
    spdlog::error("{}", app.help());
    return exit_error;
}

int report_failure(const std::exception& error) {
    // Whatever failed after a signal, such as an ffmpeg that got it too, failed because of it.
    if (const int number = mote::stop_signal()) {
        spdlog::error("stopped by {}; every file that was written is whole", number == SIGINT ? "SIGINT" : "SIGTERM");
        return mote::exit_signalled + number;
    }
    const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    spdlog::error("{}", lacks_memory ? "this needs more than " + mote::describe_memory_limit() : error.what());
    return exit_error;
}

}  // namespace

void mote::print_result(std::string_view text) {
    if (!(result_stream() << text << std::flush)) throw Error("cannot write to standard output");
}

void mote::print_warning(const std::string& text) { spdlog::warn("warning: {}", text); }

void mote::add_threads_option(CLI::App& command, int& threads) {
    command
        .add_option("--threads", threads,
                    "Default: one a core, within the cgroup's quota. It never changes the output.")
        ->type_name("N")
        ->check(CLI::Range(1, 4096).description(""));
}

int main(int argc, char** argv) {
    // A file size limit should fail the write, which is cleaned up and reported, not kill the process.
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
    try {
        spdlog::set_default_logger(spdlog::stderr_logger_st("mote"));
        spdlog::set_pattern("%v");
        mote::keep_freed_memory();
        mote::stop_on_signals();
        result_stream();
        return run_command_line(argc, argv);
    } catch (const std::exception& error) {
        return report_failure(error);
    }
}
