#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>

#include "cli/shot_flags.hpp"
#include "core/error.hpp"

namespace mote {
namespace {

struct RenderFlags : ShotFlags {
    std::string cache, object;
    double time_offset = 0;
    std::optional<float> radius;
    std::vector<float> color;
};

void render_from_cache(const RenderFlags& flags) {
    const auto is_sane = [](float value) { return value >= 0 && value <= 1e9F; };
    if (flags.radius && !is_sane(*flags.radius)) throw Error("--radius {}: must be from 0 to 1e9", *flags.radius);
    if (!std::ranges::all_of(flags.color, is_sane)) throw Error("--color: each part must be from 0 to 1e9");
    if (!(std::abs(flags.time_offset) <= 1e6))
        throw Error("--time-offset {}: must be from -1e6 to 1e6", flags.time_offset);
    CacheReplay replay{nullptr, flags.radius};
    if (!flags.color.empty()) replay.color = {flags.color[0], flags.color[1], flags.color[2]};
    for (const std::string& assignment : flags.overrides) {
        if (assignment.starts_with("emitters.") || assignment.starts_with("forces."))
            spdlog::info("warning: --set {} changes no particle: they are as the cache has them", assignment);
    }
    RunStats stats;
    Scene scene = flags.load();
    keep_replayable_outputs(scene, flags.only);
    Job job = flags.make_job(scene);
    replay.source = std::make_shared<const FrameSource>(
        flags.cache, FrameSource::Options{flags.object, scene.world.clock.fps, flags.time_offset});
    job.replay = replay;
    flags.run_job(job, stats);
}

}  // namespace

void add_render_command(CLI::App& app) {
    const auto flags = std::make_shared<RenderFlags>();
    CLI::App& command = *app.add_subcommand(
        "render", "Write a scene's images, movies, volumes, meshes and instances from a point cache.");
    command
        .add_option("--from", flags->cache,
                    "A sequence such as cache/sparks.####.bgeo, an animated file such as sparks.abc, or one file for "
                    "all frames.")
        ->required()
        ->type_name("CACHE");
    command.add_option("--object", flags->object, "The object to take from an Alembic, USD or glTF file.")
        ->type_name("PATH");
    command.add_option("--time-offset", flags->time_offset, "Read such a file this much later.")->type_name("SECONDS");
    flags->add_shot_options(command);
    flags->add_run_options(command);
    flags->add_output_options(command);
    command.add_option("--radius", flags->radius, "Give every particle this radius, in metres.")->type_name("R");
    command.add_option("--color", flags->color, "Give every particle this linear colour.")
        ->type_name("R,G,B")
        ->delimiter(',')
        ->expected(3)
        ->allow_extra_args(false);
    command.footer("Example:\n  mote render shot.yaml --from 'out/shot/cache/sparks.####.bgeo' -o out/relit");
    command.callback([flags] { flags->run_with_limits([&] { render_from_cache(*flags); }); });
}

}  // namespace mote
