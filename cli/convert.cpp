#include "shot/tools/convert.hpp"

#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "core/error.hpp"
#include "core/runtime/parallel.hpp"
#include "core/runtime/text.hpp"

namespace mote {
namespace {

struct ConvertFlags {
    std::string from, to, object;
    std::optional<std::string> frames, fps, speed;
    int threads = 0;
    bool overwrites = false;
};

FrameRate parse_frame_rate(std::string_view text) {
    const std::size_t slash = text.find('/');
    const FrameRate rate{parse_number(text.substr(0, slash)).value_or(0),
                         slash == std::string_view::npos ? 1 : parse_number(text.substr(slash + 1)).value_or(0)};
    if (!(min(rate.frames, rate.seconds) > 1e-3 && max(rate.frames, rate.seconds) < 1e6))
        throw Error("--fps {}: expected a rate such as 25 or 24000/1001", text);
    return rate;
}

void convert(const ConvertFlags& flags) {
    Conversion conversion{flags.from, flags.to, flags.object};
    conversion.overwrites = flags.overwrites;
    if (flags.frames) conversion.frames.emplace(*flags.frames);
    if (flags.fps) conversion.fps = parse_frame_rate(*flags.fps);
    if (flags.speed) conversion.speed = parse_number(*flags.speed).value_or(0);
    if (conversion.speed == 0.0)
        throw Error("--speed {}: expected a number other than 0, such as 0.25 or -1", *flags.speed);
    const std::size_t files = convert_points(conversion, print_warning);
    spdlog::info("wrote {} as {}", pluralize(files, "file"), flags.to);
}

}  // namespace

void add_convert_command(CLI::App& app) {
    const auto flags = std::make_shared<ConvertFlags>();
    CLI::App& command = *app.add_subcommand(
        "convert", "Convert a point cache or a mesh, or a sequence of them, to another format or speed.");
    command.add_option("IN", flags->from, "A cache in any format that mote reads.")->required()->type_name("");
    command
        .add_option("OUT", flags->to,
                    "Ends in .ply, .bgeo, .bgeo.sc, .abc, .usda, .usdc, .prt, .vdb, .csv or, for meshes, .obj.")
        ->required()
        ->type_name("");
    command.add_option("--frames", flags->frames, "Only these frames, such as 1010-1020x2,1040.")->type_name("LIST");
    command
        .add_option("--fps", flags->fps,
                    "The frame rate to record instead of the input's, and at which to read an animated file.")
        ->type_name("RATE");
    command.add_option("--object", flags->object, "The object to take from an Alembic, USD or glTF file.")
        ->type_name("PATH");
    command.add_option("--speed", flags->speed, "Retime the sequence: 0.25 is slow motion, and -1 plays it backward.")
        ->type_name("FACTOR");
    command.add_flag(
        "--overwrite", flags->overwrites,
        "Replace files that are not point caches or that a run wrote, and a USD stage that mote did not write.");
    add_threads_option(command, flags->threads);
    command.footer("Example:\n  mote convert 'out/shot/cache/sparks.####.bgeo' 'usd/sparks.####.usda'");
    command.callback([flags] { with_threads(flags->threads, [&] { convert(*flags); }); });
}

}  // namespace mote
