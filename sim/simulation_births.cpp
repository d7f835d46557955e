// The part of the Simulation that schedules the births from events, steps them, and gives them their ids.

#include <algorithm>

#include "core/error.hpp"
#include "core/runtime/memory.hpp"
#include "core/runtime/parallel.hpp"
#include "sim/emitters/forecast.hpp"
#include "sim/simulation.hpp"

namespace mote {
namespace {

Error endless_respawning(const Emitter& emitter) {
    return {
        "the particles of emitter '{}' die and are born again without end within one frame; check 'respawn', their "
        "'lifetime' and what kills them",
        emitter.name()};
}

/// Groups spawn events by the emitter of their children, with a stable counting sort.
std::vector<std::vector<const SpawnEvent*>> sorted_by_emitter(
    std::span<const ParticlePool::SpawnEventChunks> spawn_events, std::size_t emitters) {
    std::vector<std::span<const SpawnEvent>> chunks;
    for (const ParticlePool::SpawnEventChunks& own : spawn_events)
        std::ranges::copy_if(own, std::back_inserter(chunks), [](const auto& chunk) { return !chunk.empty(); });
    // For each chunk and emitter, this holds first a count of events and then their offset in the output.
    std::vector<std::size_t> places(chunks.size() * emitters);
    constexpr std::size_t chunks_per_task = 16;
    const auto for_each_spawn_event = [&](auto visit) {
        parallel_chunks(chunks.size(), chunks_per_task, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) {
                for (const SpawnEvent& spawn_event : chunks[i])
                    visit(spawn_event, places[i * emitters + spawn_event.emitter]++);
            }
        });
    };
    for_each_spawn_event([](const SpawnEvent& /*spawn_event*/, std::size_t /*place*/) {});
    std::vector<std::vector<const SpawnEvent*>> sorted(emitters);
    for (std::size_t emitter = 0; emitter < emitters; ++emitter) {
        std::size_t count = 0;
        for (std::size_t i = emitter; i < places.size(); i += emitters) count += std::exchange(places[i], count);
        sorted[emitter].resize(count);
    }
    for_each_spawn_event(
        [&](const SpawnEvent& spawn_event, std::size_t place) { sorted[spawn_event.emitter][place] = &spawn_event; });
    return sorted;
}

}  // namespace

void Simulation::charge_memory_budget(const ParticlePool& pool, double births) {
    weighted_particles_ += births * pool.emitter().settings().memory_weight();
    if (weighted_particles_ * bytes_per_particle > memory_limit())
        throw too_many_particles(pool.emitter(), weighted_particles_);
}

/// Schedules one round of an emitter's children, and returns their batches. An emitter with a cap defers its spawn
/// events until all that could precede them are known. A respawn is not deferred, because it has kept its slot under
/// the cap.
std::span<const SpawnBatch> Simulation::schedule_round(std::size_t emitter,
                                                       std::vector<const SpawnEvent*>& spawn_events,
                                                       const FrameSteps& steps) {
    ParticlePool& pool = pools_[emitter];
    SpawnScheduler& spawn_scheduler = pool.spawn_scheduler();
    if (order_.stage_of[emitter] > stage_) {
        for (const SpawnEvent* spawn_event : spawn_events) {
            pool.await_children(*spawn_event);
            if (!pool.has_cap()) charge_memory_budget(pool, spawn_event->count);
        }
        return {};
    }
    if (pool.has_cap()) {
        for (const SpawnEvent* spawn_event : spawn_events) {
            if (!spawn_event->is_respawn) spawn_scheduler.defer(pool.emitter(), *spawn_event);
        }
        std::erase_if(spawn_events, [](const SpawnEvent* spawn_event) { return !spawn_event->is_respawn; });
    }
    const std::uint32_t before = spawn_scheduler.scheduled_count();
    const std::span<const SpawnBatch> wave = spawn_scheduler.schedule_children(pool.emitter(), spawn_events);
    const double births = spawn_scheduler.scheduled_count() - before;
    const double to_come = runaway_detectors_[emitter] ? runaway_detectors_[emitter]->project(wave, steps.end()) : 0;
    if (to_come > 0 && (weighted_particles_ + births + to_come) * bytes_per_particle > memory_limit())
        throw graph_.is_in_cycle(emitter) ? too_many_particles(pool.emitter(), weighted_particles_ + births + to_come)
                                          : endless_respawning(pool.emitter());
    charge_memory_budget(pool, births);
    return wave;
}

/// Steps the births of each capped emitter after those of the emitters whose events lead to it. Within a cycle, the
/// earliest birth goes first.
void Simulation::advance_capped_births(const FrameSteps& steps) {
    for (;;) {
        std::optional<std::tuple<std::size_t, double, std::size_t>> first;
        for (std::size_t i = 0; i < pools_.size(); ++i) {
            if (!pools_[i].has_cap() || order_.last_stage_of[i] > stage_) continue;
            const double time = pools_[i].spawn_scheduler().next_spawn_time(pools_[i].emitter(), steps);
            if (time < infinity && (!first || std::tuple(graph_.depth(i), time, i) < *first))
                first = {graph_.depth(i), time, i};
        }
        if (!first) return;
        const std::size_t index = std::get<2>(*first);
        std::vector<ParticlePool::SpawnEventChunks> spawn_events(1);
        spawn_events[0] = pools_[index].advance_within_cap(
            steps, graph_.is_in_cycle(index), [&](double births) { charge_memory_budget(pools_[index], births); });
        advance_children(std::move(spawn_events), steps);
    }
}

/// Children may have children within the same frame, so they come in rounds until none is left.
void Simulation::advance_children(std::vector<ParticlePool::SpawnEventChunks> spawn_events, const FrameSteps& steps) {
    constexpr int max_rounds = 20000;
    for (int round = 0;; ++round) {
        std::vector<std::vector<const SpawnEvent*>> by_emitter = sorted_by_emitter(spawn_events, pools_.size());
        const auto busy = std::ranges::find_if(by_emitter, [](const auto& waiting) { return !waiting.empty(); });
        if (busy == by_emitter.end()) return;
        if (round == max_rounds) throw endless_respawning(pools_[busy->front()->emitter].emitter());

        std::vector<std::span<const SpawnBatch>> waves(pools_.size());
        for (std::size_t i = 0; i < pools_.size(); ++i) {
            if (!by_emitter[i].empty()) waves[i] = schedule_round(i, by_emitter[i], steps);
        }
        std::vector<ParticlePool::SpawnEventChunks> next(pools_.size());
        parallel_for(pools_.size(), [&](std::size_t i) { next[i] = pools_[i].advance_wave(waves[i], steps); });
        for (ParticlePool::SpawnEventChunks& chunks : spawn_events)
            parallel_for(chunks.size(), [&](std::size_t i) { chunks[i] = std::vector<SpawnEvent>(); });
        spawn_events = std::move(next);
    }
}

// Ids are ordered by substep, then by emitter, then by order of birth.
void Simulation::assign_ids(const FrameSteps& steps) {
    const std::uint64_t most_originals = has_copies(world_) ? first_copy_id : max_ids;
    for (std::size_t step = 1; step <= steps.count(); ++step) {
        for (ParticlePool& pool : pools_) {
            pool.spawn_scheduler().assign_ids_until(steps.boundaries[step],
                                                    pool.emitter().settings().original ? next_copy_id_ : next_id_);
            if (next_id_ > most_originals || next_copy_id_ > max_ids) throw too_many_births(pool.emitter());
        }
    }
    for (std::size_t i = 0; id_log_ != nullptr && i < pools_.size(); ++i)
        pools_[i].spawn_scheduler().log_ids((*id_log_)[i]);
}

void Simulation::advance_births(Solver::SpawnEvents spawn_events, const FrameSteps& steps) {
    advance_children(std::move(spawn_events), steps);
    advance_capped_births(steps);
}

}  // namespace mote
