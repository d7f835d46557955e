#include "sim/forecast.hpp"

#include <algorithm>
#include <numeric>

#include "core/memory.hpp"
#include "sim/events/runaway.hpp"

namespace mote {
namespace {

double births_by(const Emitter& emitter, double time) {
    return emitter.schedule().births(emitter.schedule().progress_at(time));
}

bool can_be_killed(const Population& population) {
    return population.emitter().settings().timing.kill_at || population.can_be_killed();
}

/// Not counting children.
double fewest_alive(const Population& population, double time) {
    const Emitter& emitter = population.emitter();
    const EmitterSettings& settings = emitter.settings();
    if (can_be_killed(population) || (settings.lifetime && settings.lifetime->varies())) return 0;
    double alive = births_by(emitter, time);
    if (settings.lifetime && !settings.timing.respawn) {
        const Uniform<Duration> lives = settings.lifetime->at(0);
        constexpr int bands = 16;
        for (int band = 0; band < bands; ++band)
            alive -= births_by(emitter, time - mix(lives.low.seconds, lives.high.seconds, 1.0 * band / bands)) / bands;
    }
    return settings.timing.max_particles ? lesser(alive, static_cast<double>(*settings.timing.max_particles)) : alive;
}

std::vector<bool> find_fertile(const World& world, std::span<const Population> populations) {
    std::vector<bool> is_fertile(populations.size());
    std::vector<std::size_t> waiting;
    const auto reach = [&](std::size_t index) {
        if (is_fertile[index] || world.emitters[index].settings.timing.max_particles == 0) return;
        is_fertile[index] = true;
        waiting.push_back(index);
    };
    for (std::size_t i = 0; i < populations.size(); ++i) {
        if (births_by(populations[i].emitter(), world.clock.time_of(world.clock.frames.last)) > 0) reach(i);
    }
    while (!waiting.empty()) {
        const Events& events = world.emitters[waiting.back()].settings.events;
        waiting.pop_back();
        for (const EmitterName& child : events.targets()) reach(child.index);
    }
    return is_fertile;
}

std::string why_barren(std::size_t index, const World& world) {
    const EmitterSettings& settings = world.emitters[index].settings;
    if (settings.timing.max_particles == 0) return "its 'max_particles' is 0";
    if (settings.has_own_births())
        return "check its 'rate', 'burst' or 'fill', and its 'start', which is in seconds unless written as 12f";
    return "it has no 'rate', 'burst' or 'fill', and no particle's event starts it";
}

}  // namespace

Error too_many_particles(const Emitter& emitter, double count) {
    return {"emitter '{}' would bring the scene to {:.3g} particles, whose {} exceed {}; {}",
            emitter.name(),
            count,
            describe_bytes(count * bytes_per_particle),
            describe_memory_limit(),
            emitter.count_setting()};
}

void forecast_size(const World& world, std::span<const Population> populations, int last_frame,
                   Diagnostics& diagnostics) {
    const int stride = 1 + (last_frame - world.clock.frames.first) / 500;
    for (int frame = world.clock.frames.first + (last_frame - world.clock.frames.first) % stride; frame <= last_frame;
         frame += stride) {
        const double time = world.clock.time_of(frame);
        std::vector<double> held;
        std::vector<double> born;
        for (const Population& population : populations) {
            const EmitterSettings& settings = population.emitter().settings();
            held.push_back(fewest_alive(population, time) * settings.weight());
            born.push_back(settings.timing.max_particles ? 0 : births_by(population.emitter(), time));
        }
        const auto refuse = [&](const std::vector<double>& counts, double most, auto error_of) {
            const double sum = std::accumulate(counts.begin(), counts.end(), 0.0);
            if (sum <= most) return false;
            const auto culprit = static_cast<std::size_t>(std::ranges::max_element(counts) - counts.begin());
            diagnostics.add(
                world.emitters[culprit].where,
                fmt::format("by frame {}, {}", frame, error_of(populations[culprit].emitter(), sum).what()));
            return true;
        };
        if (refuse(held, memory_limit() / bytes_per_particle, too_many_particles) ||
            refuse(born, most_ids, [](const Emitter& emitter, double /*sum*/) { return too_many_births(emitter); }))
            return;
    }
    forecast_events(world, populations, last_frame, diagnostics);
}

std::vector<Remark> forecast_idleness(const World& world, std::span<const Population> populations) {
    const std::vector<bool> is_fertile = find_fertile(world, populations);
    std::vector<Remark> warnings;
    for (std::size_t i = 0; i < populations.size(); ++i) {
        const auto& [name, settings, where] = world.emitters[i];
        const Events& events = settings.events;
        if (!is_fertile[i]) {
            warnings.push_back(
                {where, fmt::format("emitter '{}' emits nothing by the last frame; {}", name, why_barren(i, world))});
        } else if (settings.longest_lifetime() == 0 && events.targets().empty()) {
            warnings.push_back({where, fmt::format("emitter '{}' shows nothing, because its 'lifetime' is 0", name)});
        }
        if (!events.on_collision.empty() && populations[i].physics().obstacles.empty())
            warnings.push_back(
                {events.on_collision[0].emit.where,
                 fmt::format("'on_collision' in emitter '{}' never happens: it meets no plane or collider", name)});
        if (settings.timing.respawn && !settings.lifetime && !can_be_killed(populations[i]))
            warnings.push_back(
                {where,
                 fmt::format("'respawn' in emitter '{}' never happens: it has no 'lifetime', and nothing kills it",
                             name)});
        if (!events.on_death.empty() && !settings.lifetime && !can_be_killed(populations[i]))
            warnings.push_back(
                {events.on_death[0].emit.where,
                 fmt::format("'on_death' in emitter '{}' never happens: it has no 'lifetime', and nothing kills it",
                             name)});
    }
    return warnings;
}

}  // namespace mote
