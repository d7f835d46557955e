#include "shot/compare/diff.hpp"

#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "core/error.hpp"
#include "core/runtime/parallel.hpp"
#include "io/files/staged_file.hpp"

namespace mote {
namespace {

struct DiffFlags {
    std::string a, b;
    std::vector<std::string> tolerances, ignored, excluded;
    std::optional<std::string> outliers, frames, report;
    bool as_json = false;
    int threads = 0;
};

/// Compares the two inputs, prints the findings, and returns true if they differ.
bool compare(const DiffFlags& flags) {
    DiffCriteria criteria;
    for (const std::string& tolerance : flags.tolerances) criteria.add_tolerance(tolerance);
    for (const std::string& name : flags.ignored) criteria.ignore(name);
    if (flags.outliers) criteria.set_outliers(*flags.outliers);
    DiffInputs inputs{flags.a, flags.b, std::nullopt, flags.excluded, flags.report.value_or("")};
    if (flags.frames) inputs.frames.emplace(*flags.frames);

    const Diff diff = diff_files(inputs, criteria);
    const std::string errors = diff.errors();
    for (const std::string& name : errors.empty() ? criteria.unused_ignores() : std::vector<std::string>())
        spdlog::warn("warning: --ignore {}: no file has such an attribute, grid or channel", name);
    if (flags.as_json || errors.empty() || diff.first_difference() != nullptr)
        print_result(flags.as_json ? to_json(diff) : to_text(diff));
    if (flags.report) {
        StagedFile page(inputs.report_folder / "index.html");
        page.write(to_html(diff, criteria));
        page.commit();
    }
    if (!errors.empty()) throw Error(errors);
    return diff.first_difference() != nullptr;
}

}  // namespace

void add_diff_command(CLI::App& app, bool& has_found_difference) {
    const auto flags = std::make_shared<DiffFlags>();
    CLI::App& command =
        *app.add_subcommand("diff", "Compare caches, volumes, meshes and images. Exits with 1 if they differ.");
    command.add_option("A", flags->a, "A file, a sequence with #### for the frame, or a folder.")
        ->required()
        ->type_name("");
    command.add_option("B", flags->b, "Another of the same sort.")->required()->type_name("");
    const auto add_repeatable = [&](const char* flag, std::vector<std::string>& values, const char* type,
                                    const char* help) {
        command.add_option(flag, values, help)->type_name(type)->allow_extra_args(false);
    };
    add_repeatable(
        "--tolerance", flags->tolerances, "[NAME=]T",
        "The largest absolute difference that passes, for all or for one attribute, grid or channel. Default: 0.");
    command
        .add_option("--outliers", flags->outliers,
                    "The share of particles, voxels or pixels that may exceed it, such as 0.1%.")
        ->type_name("SHARE");
    add_repeatable("--ignore", flags->ignored, "NAME", "Leave out this attribute, grid or channel.");
    add_repeatable("--exclude", flags->excluded, "GLOB",
                   "Leave out the files of a folder that match, such as '*.log'.");
    command.add_option("--frames", flags->frames, "Only these frames, such as 1010-1020x2,1040.")->type_name("LIST");
    command.add_flag("--json", flags->as_json, "Print every finding as JSON.");
    command.add_option("--report", flags->report, "Write DIR/index.html, with plots and pictures.")->type_name("DIR");
    add_threads_option(command, flags->threads);
    command.footer(
        "Example:\n  mote diff approved out/shot --tolerance 1e-4 --tolerance velocity=0.01 --report report");
    command.callback([flags, &has_found_difference] {
        with_threads(flags->threads, [&] { has_found_difference = compare(*flags); });
    });
}

}  // namespace mote
