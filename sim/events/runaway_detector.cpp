#include "sim/events/runaway_detector.hpp"

#include <algorithm>
#include <map>

#include "core/runtime/memory.hpp"
#include "sim/emitters/forecast.hpp"

namespace mote {
namespace {

/// Particles of one emitter and one generation that are certain to be born between two times.
struct Cohort {
    double count = 0;
    double earliest = infinity, latest = -infinity;
};

/// Computes a lower bound on the births that events cause, by following cohorts of particles one generation at a time.
class EventForecast {
public:
    EventForecast(const World& world, std::span<const ParticlePool> pools, int last_frame)
        : world_(world), pools_(pools), last_frame_(last_frame), end_(world.clock.simulated_time(last_frame)) {}

    void run(Diagnostics& diagnostics) {
        for (const ParticlePool& pool : pools_) seed(pool);
        // A forecast that has found nothing after this much work leaves the rest to the run.
        std::size_t budget = 200'000;
        for (generation_ = 1; !next_.empty() && budget > 0; ++generation_) {
            for (const auto& [key, cohort] : std::exchange(next_, {})) {
                budget -= budget > 0 ? 1 : 0;
                const ParticlePool& pool = pools_[key.first];
                if (const std::optional<Error> error = fault_of(pool, cohort))
                    return diagnostics.add(world_.emitters[key.first].where,
                                           fmt::format("by frame {}, {}", last_frame_, error->what()));
                add_children(pool, cohort);
            }
        }
    }

private:
    /// Adds the emitter's own births as the first cohorts, over spans of time that double in length.
    void seed(const ParticlePool& pool) {
        const BirthSchedule& schedule = pool.emitter().schedule();
        if (pool.has_cap() || pool.emitter().settings().events.targets().empty()) return;
        double born = 0;
        double earliest = schedule.start();
        for (int halvings = 12; halvings >= 0 && schedule.start() <= end_; --halvings) {
            const double time = lerp(schedule.start(), end_, halvings == 12 ? 0 : std::ldexp(1.0, -halvings));
            const double before = std::exchange(born, schedule.births(schedule.progress_at(time)));
            add(pool.emitter().index(), {born - before, std::exchange(earliest, time), time});
        }
    }

    void add(std::size_t emitter, const Cohort& cohort) {
        const std::optional<int> last_generation = pools_[emitter].emitter().settings().events.max_generations;
        if (!(cohort.count > 0 && cohort.latest <= end_) || pools_[emitter].has_cap() ||
            generation_ > last_generation.value_or(generation_))
            return;
        // Cohorts born at nearly the same time are merged, which bounds the work.
        Cohort& merged = next_[{emitter, std::floor(cohort.latest * 256)}];
        merged = {merged.count + cohort.count, min(merged.earliest, cohort.earliest),
                  max(merged.latest, cohort.latest)};
    }

    static double min_lifetime(const ParticlePool& pool) {
        const EmitterSettings& settings = pool.emitter().settings();
        if (pool.can_be_killed() || settings.timing.kill_at || (settings.lifetime && settings.lifetime->varies()))
            return 0;
        if (!settings.lifetime) return infinity;
        return settings.lifetime->at(0).low.seconds;
    }

    void add_children(const ParticlePool& pool, const Cohort& parents) {
        const EmitterSettings& settings = pool.emitter().settings();
        // A held particle has no events until its release, which may never come.
        if (settings.release) return;
        const double life = min_lifetime(pool);
        const auto add_after = [&](const EmitterRef& child, double each, double soonest, double latest) {
            add(child.index, {parents.count * each, parents.earliest + soonest, parents.latest + latest});
        };
        for (const BirthRule& event : settings.events.on_birth) {
            const double delay = event.delay.seconds;
            if (delay == 0 || delay < life) add_after(event.emit, event.count, delay, delay);
        }
        for (const SpawnRule& event : settings.events.on_death)
            add_after(event.emit, event.count, life, settings.longest_lifetime());
        for (const TrailRule& trail : settings.events.trail) {
            // Child k comes after (k + ½) / rate. They are counted in groups that double.
            const double rate = trail.rate.varies() ? 0 : trail.rate.at(0);
            for (double count = 1; (2 * count - 1.5) < rate * min(life, end_ - parents.latest); count *= 2)
                add_after(trail.emit, count, (count - 0.5) / rate, (2 * count - 1.5) / rate);
        }
    }

    std::optional<Error> fault_of(const ParticlePool& pool, const Cohort& cohort) {
        const Emitter& emitter = pool.emitter();
        const double life = min_lifetime(pool);
        const double size = cohort.count * emitter.settings().memory_weight();
        births_ += cohort.count;
        unlimited_lifetime_weight_ += life == infinity ? size : 0;
        if (generation_ == 1) return std::nullopt;  // An emitter's own births have a forecast of their own.
        const double held = max(unlimited_lifetime_weight_, cohort.latest - cohort.earliest <= life ? size : 0);
        if (held * bytes_per_particle > memory_limit()) return too_many_particles(emitter, held);
        if (births_ > max_ids) return too_many_births(emitter);
        return std::nullopt;
    }

    const World& world_;
    std::span<const ParticlePool> pools_;
    int last_frame_;
    double end_;
    int generation_ = 0;  // The generation of the cohorts in `next_`.
    std::map<std::pair<std::size_t, double>, Cohort> next_;
    double births_ = 0;
    double unlimited_lifetime_weight_ = 0;
};

}  // namespace

std::string cycle_advice(std::size_t emitter, const World& world, const EventGraph& graph) {
    for (std::size_t other = 0; other < world.emitters.size(); ++other) {
        const std::string& name = world.emitters[other].name;
        const EmitterSettings& settings = world.emitters[other].settings;
        if (settings.events.max_generations && graph.is_in_cycle(other) && graph.leads_to(other, emitter))
            return fmt::format(
                "a cycle of events multiplies its particles, so lower 'max_generations' on emitter '{}' or the events' "
                "'count', or set 'max_particles'",
                name);
    }
    return "";
}

void forecast_events(const World& world, std::span<const ParticlePool> pools, int last_frame,
                     Diagnostics& diagnostics) {
    EventForecast(world, pools, last_frame).run(diagnostics);
}

double RunawayDetector::project(std::span<const SpawnBatch> wave, double frame_end) {
    constexpr std::size_t waves_seen = 4;
    constexpr double least_births = 1e6;
    if (wave.empty()) return 0;
    const SpawnBatch& middle = wave[wave.size() / 2];
    const double count = wave.back().first + wave.back().count - wave.front().first;
    births_ += count;
    waves_.push_back({count, middle.time, static_cast<double>(middle.spawn_event->generation)});
    if (waves_.size() > waves_seen) waves_.pop_front();
    if (waves_.size() < waves_seen || births_ < least_births) return 0;

    // The slowest growth and the quickest progress give the fewest births.
    double growth = infinity;
    double waves_left = max_ids;
    for (std::size_t i = 1; i < waves_.size(); ++i) {
        const Wave& before = waves_[i - 1];
        const Wave& own = waves_[i];
        growth = min(growth, own.count / before.count);
        if (own.time > before.time) waves_left = min(waves_left, (frame_end - middle.time) / (own.time - before.time));
        if (own.generation > before.generation)
            waves_left =
                min(waves_left, (last_generation_ - waves_.back().generation) / (own.generation - before.generation));
    }
    waves_left = std::floor(max(waves_left, 0.0));
    if (growth < 1 || waves_left == 0) return 0;
    return count * max(waves_left, portable::exp(min(waves_left * portable::log(growth), 40.0)));
}

}  // namespace mote
