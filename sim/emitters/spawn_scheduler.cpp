#include "sim/emitters/spawn_scheduler.hpp"

#include <algorithm>
#include <cmath>

#include "core/runtime/interruption.hpp"
#include "core/runtime/parallel_algorithms.hpp"

namespace mote {
namespace {

std::uint64_t key_at(const BirthSchedule& schedule, const BirthSchedule::Progress& progress) {
    return static_cast<std::uint64_t>(min(schedule.births(progress), 0x1p63));
}

/// Increments a count. Past 2^53, which a huge rate under a cap reaches, adding one would change nothing.
void count_one(double& count) { count = count < 0x1p53 ? count + 1 : std::nextafter(count, infinity); }

bool has_births(const Emitter& emitter, const SpawnEvent& spawn_event) {
    const std::optional<int> last_generation = emitter.settings().events.max_generations;
    return spawn_event.count > 0 &&
           (spawn_event.is_respawn || !last_generation || spawn_event.generation <= *last_generation);
}

SpawnBatch batch_of(const Emitter& emitter, const SpawnEvent& spawn_event) {
    return {spawn_event.time,
            spawn_event.is_respawn ? spawn_event.key : emitter.first_child_key(spawn_event.key),
            &spawn_event,
            spawn_event.count,
            0,
            0};
}

}  // namespace

void SpawnScheduler::begin_frame(CapOccupancy taken) {
    stepped_ = unstepped_ = std::move(taken);
    unstepped_.clear();
    own_step_ = 0;
    own_time_ = -infinity;
    deferred_ = std::vector<SpawnEvent>();
    pending_ = std::vector<PendingSpawn>();
    pending_births_ = 0;
    has_just_skipped_ = false;
    batches_ = Buffer<SpawnBatch>();
    batch_order_ = Buffer<BatchOrder>();
    with_ids_ = 0;
    is_sorted_ = true;
}

BirthSchedule::Progress SpawnScheduler::progress_due(const BirthSchedule& schedule, const FrameSteps& steps) const {
    const BirthSchedule::Progress goal = schedule.progress_at(steps.end());
    return {goal.bursts - progress_.bursts, goal.from_rate - progress_.from_rate};
}

double SpawnScheduler::max_own_births(const Emitter& emitter, const FrameSteps& steps) const {
    const double due = emitter.schedule().births(progress_due(emitter.schedule(), steps));
    const auto& cap = emitter.settings().timing.max_particles;
    return cap ? min(due, static_cast<double>(*cap)) : due;
}

std::span<SpawnBatch> SpawnScheduler::extend(const Emitter& emitter, std::size_t batches, double births,
                                             double first_time) {
    if (scheduled_count() + births > max_ids) throw too_many_births(emitter);
    is_sorted_ = is_sorted_ && (batches_.empty() || batches_.back().time <= first_time);
    batches_.resize(batches_.size() + batches);
    return std::span(batches_).last(batches);
}

void SpawnScheduler::schedule_batch(const Emitter& emitter, const SpawnBatch& batch) {
    if (batch.count == 0) return;
    const std::uint32_t first = scheduled_count();
    SpawnBatch& placed = extend(emitter, 1, batch.count, batch.time)[0] = batch;
    placed.first = first;
}

std::optional<SpawnScheduler::ScheduledBirth> SpawnScheduler::next_own(const BirthSchedule& schedule,
                                                                       const FrameSteps& steps) {
    for (; own_step_ < steps.count(); ++own_step_) {
        const double after = steps.boundaries[own_step_];
        const double until = steps.boundaries[own_step_ + 1];
        const BirthSchedule::Progress goal = schedule.progress_at(until);
        const double burst_time =
            progress_.bursts < goal.bursts ? min(schedule.burst_time(progress_.bursts), until) : infinity;
        const double rate_time =
            progress_.from_rate < goal.from_rate ? schedule.rate_time(progress_.from_rate, after, until) : infinity;
        if (min(burst_time, rate_time) < infinity)
            return ScheduledBirth{std::max({own_time_, after, min(burst_time, rate_time)}), burst_time <= rate_time,
                                  goal};
    }
    return std::nullopt;
}

SpawnBatch SpawnScheduler::take_own(const BirthSchedule& schedule, const ScheduledBirth& birth) {
    const std::uint64_t key = key_at(schedule, progress_);
    count_one(birth.is_burst ? progress_.bursts : progress_.from_rate);
    own_time_ = birth.time;
    // Clamping is safe, because a burst above `max_ids` is refused or capped either way.
    const auto count = static_cast<std::uint32_t>(birth.is_burst ? std::min(schedule.burst_size(), max_ids + 1) : 1);
    return {birth.time, key, nullptr, count, 0, 0};
}

void SpawnScheduler::schedule_rate_births(const Emitter& emitter, double count, double time, double after,
                                          double until) {
    const BirthSchedule& schedule = emitter.schedule();
    const std::uint32_t first = scheduled_count();
    const std::span<SpawnBatch> flow = extend(emitter, static_cast<std::size_t>(min(count, 0x1p32)), count, time);
    parallel_chunks(flow.size(), parallel_grain_size, [&](std::size_t begin, std::size_t end) {
        double latest = time;
        for (std::size_t i = begin; i < end; ++i) {
            const BirthSchedule::Progress own{progress_.bursts, progress_.from_rate + static_cast<double>(i)};
            latest = max(latest, schedule.rate_time(own.from_rate, after, until));
            flow[i] = {latest, key_at(schedule, own), nullptr, 1, static_cast<std::uint32_t>(first + i), 0};
        }
    });
    // Rounding must not reverse the order from chunk to chunk either.
    for (std::size_t begin = parallel_grain_size; begin < flow.size(); begin += parallel_grain_size) {
        for (std::size_t i = begin; i < flow.size() && flow[i].time < flow[i - 1].time; ++i)
            flow[i].time = flow[i - 1].time;
    }
    progress_.from_rate += count;
}

std::span<const SpawnBatch> SpawnScheduler::schedule_own(const Emitter& emitter, const FrameSteps& steps) {
    const std::size_t first = batches_.size();
    const BirthSchedule& schedule = emitter.schedule();
    const BirthSchedule::Progress due = progress_due(schedule, steps);
    if (due.from_rate > 0 && due.from_rate <= max_ids)
        batches_.reserve(first + static_cast<std::size_t>(due.from_rate) + steps.count());
    while (const std::optional<ScheduledBirth> next = next_own(schedule, steps)) {
        if (progress_.bursts < next->goal.bursts) {
            schedule_batch(emitter, take_own(schedule, *next));
        } else {
            schedule_rate_births(emitter, next->goal.from_rate - progress_.from_rate, next->time,
                                 steps.boundaries[own_step_], steps.boundaries[own_step_ + 1]);
        }
    }
    return std::span(batches_).subspan(first);
}

std::span<const SpawnBatch> SpawnScheduler::schedule_children(const Emitter& emitter,
                                                              std::span<const SpawnEvent* const> spawn_events) {
    const std::size_t first = batches_.size();
    Buffer<SpawnBatch> sorted = parallel_map_if(
        spawn_events.size(), [&](std::size_t i) { return has_births(emitter, *spawn_events[i]); },
        [&](std::size_t i) { return batch_of(emitter, *spawn_events[i]); });
    parallel_stable_sort(sorted, &SpawnBatch::time);
    const std::vector<std::size_t> offsets =
        chunk_offsets(sorted.size(), [&](std::size_t i) { return sorted[i].count; });
    if (!sorted.empty()) {
        const std::uint32_t before = scheduled_count();
        const std::span<SpawnBatch> wave =
            extend(emitter, sorted.size(), static_cast<double>(offsets.back()), sorted.front().time);
        parallel_chunks(wave.size(), parallel_grain_size, [&](std::size_t begin, std::size_t end) {
            auto place = static_cast<std::uint32_t>(before + offsets[begin / parallel_grain_size]);
            for (std::size_t i = begin; i < end; place += sorted[i++].count) {
                wave[i] = sorted[i];
                wave[i].first = place;
            }
        });
    }
    return std::span(batches_).subspan(first);
}

void SpawnScheduler::defer(const Emitter& emitter, const SpawnEvent& spawn_event) {
    if (!has_births(emitter, spawn_event)) return;
    pending_.push_back({spawn_event.time, deferred_.size()});
    std::push_heap(pending_.begin(), pending_.end());
    deferred_.push_back(spawn_event);
    pending_births_ += spawn_event.count;
}

SpawnBatch SpawnScheduler::take_deferred(const Emitter& emitter) {
    std::pop_heap(pending_.begin(), pending_.end());
    const SpawnEvent& spawn_event = deferred_[pending_.back().spawn_event];
    pending_.pop_back();
    pending_births_ -= spawn_event.count;
    return batch_of(emitter, spawn_event);
}

double SpawnScheduler::next_spawn_time(const Emitter& emitter, const FrameSteps& steps) {
    double time = infinity;
    if (const std::optional<ScheduledBirth> own = next_own(emitter.schedule(), steps)) time = own->time;
    return pending_.empty() ? time : min(time, pending_.front().time);
}

bool SpawnScheduler::has_capacity_for_all(const Emitter& emitter, const FrameSteps& steps) const {
    const double births = emitter.schedule().births(progress_due(emitter.schedule(), steps)) + pending_births_;
    return static_cast<double>(stepped_.size() + unstepped_.size()) + births <=
           static_cast<double>(*emitter.settings().timing.max_particles);
}

std::uint64_t SpawnScheduler::free_capacity_at(const Emitter& emitter, double time) {
    stepped_.free_until(time);
    unstepped_.free_until(time);
    const auto cap = static_cast<std::uint64_t>(*emitter.settings().timing.max_particles);
    return cap - std::min(stepped_.size() + unstepped_.size(), cap);
}

void SpawnScheduler::schedule_capped(const Emitter& emitter, SpawnBatch batch, std::uint64_t free_capacity) {
    if (free_capacity < batch.count) {
        batch.count = static_cast<std::uint32_t>(free_capacity);
        has_skipped_ = has_just_skipped_ = true;
    }
    schedule_batch(emitter, batch);
    // A particle that respawns keeps its slot however it dies, so stepping it cannot change when the slot is released.
    CapOccupancy& places = emitter.settings().timing.respawn ? stepped_ : unstepped_;
    for (std::uint32_t i = 0; i < batch.count; ++i)
        places.add(emitter.cap_release_time(batch.time, emitter.death({batch.first_key + i, batch.time})));
}

void SpawnScheduler::skip_while_full(const BirthSchedule& schedule, const FrameSteps& steps) {
    throw_if_interrupted();
    const double next_death = min(stepped_.next_end(), unstepped_.next_end()) - 3 * time_tolerance;
    progress_.from_rate =
        max(progress_.from_rate, schedule.progress_at(min(next_death, steps.boundaries[own_step_ + 1])).from_rate);
}

std::span<const SpawnBatch> SpawnScheduler::schedule_within_cap(const Emitter& emitter, const FrameSteps& steps,
                                                                CapPacing pacing) {
    const BirthSchedule& schedule = emitter.schedule();
    if (pacing != CapPacing::one_moment && !emitter.settings().timing.respawn && has_capacity_for_all(emitter, steps)) {
        if (next_own(schedule, steps)) return schedule_own(emitter, steps);
        std::ranges::sort(pending_, {}, &PendingSpawn::spawn_event);
        std::vector<const SpawnEvent*> spawn_events;
        for (const PendingSpawn& waiting : std::exchange(pending_, {}))
            spawn_events.push_back(&deferred_[waiting.spawn_event]);
        pending_births_ = 0;
        return schedule_children(emitter, spawn_events);
    }

    const std::size_t first = batches_.size();
    for (std::optional<ScheduledBirth> own = next_own(schedule, steps); own || !pending_.empty();) {
        const bool is_own = own && (pending_.empty() || own->time <= pending_.front().time);
        const double time = is_own ? own->time : pending_.front().time;
        const std::uint64_t count =
            is_own ? (own->is_burst ? schedule.burst_size() : 1) : deferred_[pending_.front().spawn_event].count;
        const bool has_scheduled = batches_.size() > first;
        if (has_scheduled && pacing == CapPacing::one_moment && time > batches_.back().time) break;
        const std::uint64_t free_capacity = free_capacity_at(emitter, time);
        if (has_scheduled && pacing != CapPacing::whole_frame && free_capacity < count) break;

        schedule_capped(emitter, is_own ? take_own(schedule, *own) : take_deferred(emitter), free_capacity);
        if (!is_own) continue;
        if (free_capacity == 0) skip_while_full(schedule, steps);
        own = next_own(schedule, steps);
    }
    return std::span(batches_).subspan(first);
}

void SpawnScheduler::sort_batches() {
    batch_order_ = parallel_map(batches_.size(), [&](std::size_t i) {
        return BatchOrder{batches_[i].time, static_cast<std::uint32_t>(i), batches_[i].first};
    });
    if (is_sorted_) return;
    parallel_stable_sort(batch_order_, &BatchOrder::time);
    const auto births_in = [&](std::size_t order_entry) { return batches_[batch_order_[order_entry].batch].count; };
    const std::vector<std::size_t> offsets = chunk_offsets(batch_order_.size(), births_in);
    parallel_chunks(batch_order_.size(), parallel_grain_size, [&](std::size_t begin, std::size_t end) {
        auto before = static_cast<std::uint32_t>(offsets[begin / parallel_grain_size]);
        for (std::size_t i = begin; i < end; before += births_in(i++)) batch_order_[i].before = before;
    });
}

void SpawnScheduler::assign_ids_until(double time, std::uint64_t& next_id) {
    if (batch_order_.size() < batches_.size()) sort_batches();
    const std::span<const BatchOrder> left = std::span(batch_order_).subspan(with_ids_);
    const std::span<const BatchOrder> due(left.begin(), std::ranges::upper_bound(left, time, {}, &BatchOrder::time));
    if (due.empty()) return;
    parallel_chunks(due.size(), parallel_grain_size, [&](std::size_t begin, std::size_t end) {
        for (const BatchOrder& order_entry : due.subspan(begin, end - begin))
            batches_[order_entry.batch].first_id =
                static_cast<std::int32_t>(std::min(next_id + (order_entry.before - due.front().before), max_ids));
    });
    next_id += due.back().before - due.front().before + batches_[due.back().batch].count;
    with_ids_ += due.size();
}

void SpawnScheduler::assign_ids(ParticleBlock& block) const {
    const auto place_of = [&](std::size_t lane) { return static_cast<std::uint32_t>(block.id[lane]); };
    auto batch = batches_.begin();
    for (std::size_t lane = 0; lane < block.count; ++lane) {
        if (place_of(lane) >= batch->first + batch->count) {
            const bool is_next = place_of(lane) < batch[1].first + batch[1].count;
            batch = is_next ? batch + 1
                            : std::prev(std::ranges::upper_bound(batch, batches_.end(), place_of(lane), {},
                                                                 &SpawnBatch::first));
        }
        block.id[lane] = batch->first_id + static_cast<std::int32_t>(place_of(lane) - batch->first);
    }
}

Error too_many_births(const Emitter& emitter) {
    return {"emitter '{}' would take the scene past {} births, the most that an id can count; {}", emitter.name(),
            max_ids, emitter.count_advice()};
}

}  // namespace mote
