#include "sim/emitters/timing.hpp"

namespace mote {
namespace {

/// Bounds the frames that a simulation can be asked to run before its first.
constexpr Range within_a_day{.low = -86400};

constexpr double shortest_repeat = 1e-4;

}  // namespace

void RepeatedBurst::declare(Fields& fields) {
    fields.add("count", count, "", non_negative, "Births in each burst.").required();
    fields.add("interval", interval, "s", {.low = shortest_repeat},
               "From one burst to the next. Without it there is one.");
    fields.add("times", times, "", non_negative, "How many bursts. By default, as many as `duration` holds.");
    fields.rule([this](const Fields::Given& given) {
        if (times.value_or(1) != 1 && !interval) given.fail("times", "needs an 'interval'");
    });
}

Burst Spelling<Burst>::read(const Node& node, const Reading& reading) {
    if (node.is_map()) return {Spelling<RepeatedBurst>::read(node, reading)};
    return {{Spelling<std::int64_t>::read(node, reading), std::nullopt, std::nullopt}};
}

void Timing::declare(Fields& fields) {
    fields.add("rate", rate, "1/s", non_negative,
               "Births a second. Particle k is born when the rate's integral over the active time reaches k + ½.");
    fields.add("burst", burst, "", non_negative, "Births at `start`, or again and again.");
    fields.add("start", start, "s", within_a_day,
               "When emission begins. By default, `time.preroll` before the first frame.");
    fields.add("duration", duration, "s", non_negative, "How long the emitter is active. By default, for ever.");
    fields.add("pause", pause, "s", non_negative, "A rest after `duration`; then the cycle repeats, bursts included.");
    fields.add("prewarm", prewarm, "Starts early by the longest `lifetime`, so as to be full-grown at `start`.");
    fields.add("max_particles", max_particles, "", non_negative,
               "Births beyond this many living particles are skipped.");
    fields.add("respawn", respawn, "A particle that dies is born again at once.");
    fields.add("kill_at", kill_at, "s", any_number, "All that are alive then die, and do not respawn.");
    fields.rule([this](const Fields::Given& given) {
        if (pause && !duration) given.fail("pause", "needs a 'duration'");
        if (pause && duration->seconds + pause->seconds < shortest_repeat)
            given.fail("pause", "and 'duration' must together last at least 0.0001 s");
        if (duration && !pause && !rate && !(burst && burst->interval))
            given.fail("duration", "only applies with a 'rate', a repeated 'burst' or a 'pause'");
        if (prewarm && !given.has("lifetime")) given.fail("prewarm", "needs a 'lifetime'");
    });
}

}  // namespace mote
