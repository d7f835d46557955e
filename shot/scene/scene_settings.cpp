#include "shot/scene/scene_settings.hpp"

#include <fmt/core.h>

namespace mote {

FrameRate Codec<FrameRate>::read(const Node& node, const ParseContext& context) {
    const std::size_t slash = node.is_scalar() ? node.text.find('/') : std::string::npos;
    if (slash == std::string::npos) return {Codec<double>::read(node, context), 1};
    const auto frames = parse_number(std::string_view(node.text).substr(0, slash));
    const auto seconds = parse_number(std::string_view(node.text).substr(slash + 1));
    if (!frames || !seconds || *seconds < 1e-9 || *seconds > 1e9) context.fail_expecting(node, "a " + kind());
    check_range(*frames / *seconds, node, context);
    return {*frames, *seconds};
}
std::string Codec<FrameRate>::show(const FrameRate& value) { return Codec<double>::show(value.per_second()); }

FrameRange Codec<FrameRange>::read(const Node& node, const ParseContext& context) {
    const auto [first, last] = Codec<std::array<int, 2>>::read(node, context);
    if (last < first) context.fail(node.where, fmt::format("runs backward, from {} to {}", first, last));
    return {first, last};
}
std::string Codec<FrameRange>::show(const FrameRange& value) {
    return fmt::format("[{}, {}]", value.first, value.last);
}

FramePath Codec<FramePath>::read(const Node& node, const ParseContext& context) {
    return FramePath(Codec<std::string>::read(node, context));
}
std::string Codec<FramePath>::show(const FramePath& /*value*/) { return ""; }

void TimeSettings::declare(Fields& fields) {
    fields.add("fps", fps, units::per_second, {.low = 0.001, .high = 1e6}, "Frames a second.");
    fields.add("frames", frames, units::none, {.low = -1e7, .high = 1e7},
               "Both included. Frame F is the state at (F − first) / fps seconds.");
    fields.add("substeps", substeps, units::none, {.low = 1, .high = 1e6},
               "Steps a frame. Fine turbulence needs more; stiff forces, collisions, springs, matter, liquids and "
               "gases do not.");
    fields.add("preroll", preroll, units::seconds, {.low = 0, .high = 86400},
               "Emitters start this long before the first frame, unless they set `start`.");
    fields.add("speed", speed, units::none, {.low = 0, .high = 1000},
               "[Retimes](directing.md#retiming) the shot: the simulation's seconds per second of the shot. Its keys "
               "are in the shot's seconds.");
}

Clock read_clock(const Node* time, Diagnostics& diagnostics) {
    if (time == nullptr) return {};
    // The first pass finds the frame rate, with errors ignored. The second can then read a preroll given in frames.
    Diagnostics ignored_diagnostics;
    SceneContext first_pass{ignored_diagnostics};
    TimeSettings settings;
    try_parse([&] { read_settings(settings, *time, {first_pass}); });
    settings.speed = 1.0;
    SceneContext second_pass{diagnostics, settings.clock()};
    try_parse([&] { settings = Codec<TimeSettings>::read(*time, {second_pass, "", "time"}); });
    return settings.clock();
}

void SceneSettings::declare(Fields& fields) {
    fields.add("version", version, units::none, {.low = 1}, "Of the scene format.");
    fields.add("seed", seed, "Changes every random draw of the simulation.");
    fields.add("integrator", integrator, "How particles are stepped.");
}

void EmitterFilter::declare(Fields& fields) {
    fields.add("emitters", emitters,
               reaches_effects ? "Whose particles it applies to. An effect's name means all of its emitters."
                               : "Whose particles it applies to. By default, all but those of effects; an effect's "
                                 "name means all of its emitters.");
    fields.rule([this](const Fields::ParsedMap& parsed) {
        if (!parsed.has("emitters")) emitters = emitters_in_scope(parsed.map, parsed.context.scene, reaches_effects);
    });
}

void OutputDestination::declare(Fields& fields) {
    fields.add("path", path, "Absolute, or in the output folder. `####`, `%04d` or `$F4` is the frame number.")
        .required();
    filter.declare(fields);
}

Schema Codec<FrameRate>::schema(const Range& range) {
    return schema::any_of({schema::number(range), schema::matching("^[0-9_. ]+/[0-9_. ]+$")});
}

Schema Codec<FrameRange>::schema(const Range& range) { return Codec<std::array<int, 2>>::schema(range); }

Schema Codec<FramePath>::schema(const Range& /*range*/) { return schema::text(); }

}  // namespace mote
