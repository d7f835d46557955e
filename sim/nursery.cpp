#include "sim/nursery.hpp"

#include <algorithm>
#include <cmath>

#include "core/interruption.hpp"
#include "core/parallel_lists.hpp"

namespace mote {
namespace {

std::uint64_t key_at(const BirthSchedule& schedule, const BirthSchedule::Progress& progress) {
    return static_cast<std::uint64_t>(lesser(schedule.births(progress), 0x1p63));
}

/// Past 2^53, which a huge rate under a cap reaches, adding one would change nothing.
void count_one(double& count) { count = count < 0x1p53 ? count + 1 : std::nextafter(count, infinity); }

bool has_births(const Emitter& emitter, const Litter& litter) {
    const std::optional<int> last_generation = emitter.settings().events.max_generations;
    return litter.count > 0 && (litter.is_respawn || !last_generation || litter.generation <= *last_generation);
}

Batch batch_of(const Emitter& emitter, const Litter& litter) {
    return {
        litter.time, litter.is_respawn ? litter.key : emitter.first_child_key(litter.key), &litter, litter.count, 0, 0};
}

}  // namespace

void Nursery::begin_frame(Occupancy taken) {
    stepped_ = unstepped_ = std::move(taken);
    unstepped_.clear();
    own_step_ = 0;
    own_time_ = -infinity;
    held_ = std::vector<Litter>();
    waiting_ = std::vector<Waiting>();
    waiting_births_ = 0;
    has_just_skipped_ = false;
    batches_ = Buffer<Batch>();
    turns_ = Buffer<Turn>();
    numbered_ = 0;
    is_sorted_ = true;
}

BirthSchedule::Progress Nursery::progress_due(const BirthSchedule& schedule, const FrameSteps& steps) const {
    const BirthSchedule::Progress goal = schedule.progress_at(steps.end());
    return {goal.bursts - progress_.bursts, goal.from_rate - progress_.from_rate};
}

double Nursery::most_own_births(const Emitter& emitter, const FrameSteps& steps) const {
    const double due = emitter.schedule().births(progress_due(emitter.schedule(), steps));
    const auto& cap = emitter.settings().timing.max_particles;
    return cap ? lesser(due, static_cast<double>(*cap)) : due;
}

std::span<Batch> Nursery::extend(const Emitter& emitter, std::size_t batches, double births, double first_time) {
    if (booked() + births > most_ids) throw too_many_births(emitter);
    is_sorted_ = is_sorted_ && (batches_.empty() || batches_.back().time <= first_time);
    batches_.resize(batches_.size() + batches);
    return std::span(batches_).last(batches);
}

void Nursery::book(const Emitter& emitter, const Batch& batch) {
    if (batch.count == 0) return;
    const std::uint32_t first = booked();
    Batch& placed = extend(emitter, 1, batch.count, batch.time)[0] = batch;
    placed.first = first;
}

std::optional<Nursery::OwnBirth> Nursery::next_own(const BirthSchedule& schedule, const FrameSteps& steps) {
    for (; own_step_ < steps.count(); ++own_step_) {
        const double after = steps.boundaries[own_step_];
        const double until = steps.boundaries[own_step_ + 1];
        const BirthSchedule::Progress goal = schedule.progress_at(until);
        const double burst_time =
            progress_.bursts < goal.bursts ? lesser(schedule.burst_time(progress_.bursts), until) : infinity;
        const double rate_time =
            progress_.from_rate < goal.from_rate ? schedule.rate_time(progress_.from_rate, after, until) : infinity;
        if (lesser(burst_time, rate_time) < infinity)
            return OwnBirth{std::max({own_time_, after, lesser(burst_time, rate_time)}), burst_time <= rate_time, goal};
    }
    return std::nullopt;
}

Batch Nursery::take_own(const BirthSchedule& schedule, const OwnBirth& birth) {
    const std::uint64_t key = key_at(schedule, progress_);
    count_one(birth.is_burst ? progress_.bursts : progress_.from_rate);
    own_time_ = birth.time;
    // A larger burst is refused or capped either way.
    const auto count = static_cast<std::uint32_t>(birth.is_burst ? std::min(schedule.burst_size(), most_ids + 1) : 1);
    return {birth.time, key, nullptr, count, 0, 0};
}

void Nursery::book_flow(const Emitter& emitter, double count, double time, double after, double until) {
    const BirthSchedule& schedule = emitter.schedule();
    const std::uint32_t first = booked();
    const std::span<Batch> flow = extend(emitter, static_cast<std::size_t>(lesser(count, 0x1p32)), count, time);
    parallel_chunks(flow.size(), list_chunk, [&](std::size_t begin, std::size_t end) {
        double latest = time;
        for (std::size_t i = begin; i < end; ++i) {
            const BirthSchedule::Progress own{progress_.bursts, progress_.from_rate + static_cast<double>(i)};
            latest = greater(latest, schedule.rate_time(own.from_rate, after, until));
            flow[i] = {latest, key_at(schedule, own), nullptr, 1, static_cast<std::uint32_t>(first + i), 0};
        }
    });
    // Rounding must not reverse the order from chunk to chunk either.
    for (std::size_t begin = list_chunk; begin < flow.size(); begin += list_chunk) {
        for (std::size_t i = begin; i < flow.size() && flow[i].time < flow[i - 1].time; ++i)
            flow[i].time = flow[i - 1].time;
    }
    progress_.from_rate += count;
}

std::span<const Batch> Nursery::book_own(const Emitter& emitter, const FrameSteps& steps) {
    const std::size_t first = batches_.size();
    const BirthSchedule& schedule = emitter.schedule();
    const BirthSchedule::Progress due = progress_due(schedule, steps);
    if (due.from_rate > 0 && due.from_rate <= most_ids)
        batches_.reserve(first + static_cast<std::size_t>(due.from_rate) + steps.count());
    while (const std::optional<OwnBirth> next = next_own(schedule, steps)) {
        if (progress_.bursts < next->goal.bursts) {
            book(emitter, take_own(schedule, *next));
        } else {
            book_flow(emitter, next->goal.from_rate - progress_.from_rate, next->time, steps.boundaries[own_step_],
                      steps.boundaries[own_step_ + 1]);
        }
    }
    return std::span(batches_).subspan(first);
}

std::span<const Batch> Nursery::book_children(const Emitter& emitter, std::span<const Litter* const> litters) {
    const std::size_t first = batches_.size();
    Buffer<Batch> sorted = parallel_list_if(
        litters.size(), [&](std::size_t i) { return has_births(emitter, *litters[i]); },
        [&](std::size_t i) { return batch_of(emitter, *litters[i]); });
    parallel_stable_sort(sorted, &Batch::time);
    const std::vector<std::size_t> offsets =
        chunk_offsets(sorted.size(), [&](std::size_t i) { return sorted[i].count; });
    if (!sorted.empty()) {
        const std::uint32_t before = booked();
        const std::span<Batch> wave =
            extend(emitter, sorted.size(), static_cast<double>(offsets.back()), sorted.front().time);
        parallel_chunks(wave.size(), list_chunk, [&](std::size_t begin, std::size_t end) {
            auto place = static_cast<std::uint32_t>(before + offsets[begin / list_chunk]);
            for (std::size_t i = begin; i < end; place += sorted[i++].count) {
                wave[i] = sorted[i];
                wave[i].first = place;
            }
        });
    }
    return std::span(batches_).subspan(first);
}

void Nursery::hold(const Emitter& emitter, const Litter& litter) {
    if (!has_births(emitter, litter)) return;
    waiting_.push_back({litter.time, held_.size()});
    std::push_heap(waiting_.begin(), waiting_.end());
    held_.push_back(litter);
    waiting_births_ += litter.count;
}

Batch Nursery::take_held(const Emitter& emitter) {
    std::pop_heap(waiting_.begin(), waiting_.end());
    const Litter& litter = held_[waiting_.back().litter];
    waiting_.pop_back();
    waiting_births_ -= litter.count;
    return batch_of(emitter, litter);
}

double Nursery::next_request(const Emitter& emitter, const FrameSteps& steps) {
    double time = infinity;
    if (const std::optional<OwnBirth> own = next_own(emitter.schedule(), steps)) time = own->time;
    return waiting_.empty() ? time : lesser(time, waiting_.front().time);
}

bool Nursery::has_room_for_all(const Emitter& emitter, const FrameSteps& steps) const {
    const double births = emitter.schedule().births(progress_due(emitter.schedule(), steps)) + waiting_births_;
    return static_cast<double>(stepped_.size() + unstepped_.size()) + births <=
           static_cast<double>(*emitter.settings().timing.max_particles);
}

std::uint64_t Nursery::room_at(const Emitter& emitter, double time) {
    stepped_.free_until(time);
    unstepped_.free_until(time);
    const auto cap = static_cast<std::uint64_t>(*emitter.settings().timing.max_particles);
    return cap - std::min(stepped_.size() + unstepped_.size(), cap);
}

void Nursery::admit(const Emitter& emitter, Batch batch, std::uint64_t room) {
    if (room < batch.count) {
        batch.count = static_cast<std::uint32_t>(room);
        has_skipped_ = has_just_skipped_ = true;
    }
    book(emitter, batch);
    // One that respawns keeps its place however it dies, so there is nothing to learn from stepping it.
    Occupancy& places = emitter.settings().timing.respawn ? stepped_ : unstepped_;
    for (std::uint32_t i = 0; i < batch.count; ++i)
        places.add(emitter.place_freed(batch.time, emitter.death({batch.first_key + i, batch.time})));
}

void Nursery::skip_while_full(const BirthSchedule& schedule, const FrameSteps& steps) {
    throw_if_interrupted();
    const double next_death = lesser(stepped_.next_end(), unstepped_.next_end()) - 3 * time_tolerance;
    progress_.from_rate = greater(progress_.from_rate,
                                  schedule.progress_at(lesser(next_death, steps.boundaries[own_step_ + 1])).from_rate);
}

std::span<const Batch> Nursery::book_within_cap(const Emitter& emitter, const FrameSteps& steps, Pacing pacing) {
    const BirthSchedule& schedule = emitter.schedule();
    if (pacing != Pacing::one_moment && !emitter.settings().timing.respawn && has_room_for_all(emitter, steps)) {
        if (next_own(schedule, steps)) return book_own(emitter, steps);
        std::ranges::sort(waiting_, {}, &Waiting::litter);
        std::vector<const Litter*> litters;
        for (const Waiting& waiting : std::exchange(waiting_, {})) litters.push_back(&held_[waiting.litter]);
        waiting_births_ = 0;
        return book_children(emitter, litters);
    }

    const std::size_t first = batches_.size();
    for (std::optional<OwnBirth> own = next_own(schedule, steps); own || !waiting_.empty();) {
        const bool is_own = own && (waiting_.empty() || own->time <= waiting_.front().time);
        const double time = is_own ? own->time : waiting_.front().time;
        const std::uint64_t count =
            is_own ? (own->is_burst ? schedule.burst_size() : 1) : held_[waiting_.front().litter].count;
        const bool has_booked = batches_.size() > first;
        if (has_booked && pacing == Pacing::one_moment && time > batches_.back().time) break;
        const std::uint64_t room = room_at(emitter, time);
        if (has_booked && pacing != Pacing::whole_frame && room < count) break;

        admit(emitter, is_own ? take_own(schedule, *own) : take_held(emitter), room);
        if (!is_own) continue;
        if (room == 0) skip_while_full(schedule, steps);
        own = next_own(schedule, steps);
    }
    return std::span(batches_).subspan(first);
}

void Nursery::put_in_order() {
    turns_ = parallel_list(batches_.size(), [&](std::size_t i) {
        return Turn{batches_[i].time, static_cast<std::uint32_t>(i), batches_[i].first};
    });
    if (is_sorted_) return;
    parallel_stable_sort(turns_, &Turn::time);
    const auto births_in = [&](std::size_t turn) { return batches_[turns_[turn].batch].count; };
    const std::vector<std::size_t> offsets = chunk_offsets(turns_.size(), births_in);
    parallel_chunks(turns_.size(), list_chunk, [&](std::size_t begin, std::size_t end) {
        auto before = static_cast<std::uint32_t>(offsets[begin / list_chunk]);
        for (std::size_t i = begin; i < end; before += births_in(i++)) turns_[i].before = before;
    });
}

void Nursery::number_until(double time, std::uint64_t& next_id) {
    if (turns_.size() < batches_.size()) put_in_order();
    const std::span<const Turn> left = std::span(turns_).subspan(numbered_);
    const std::span<const Turn> due(left.begin(), std::ranges::upper_bound(left, time, {}, &Turn::time));
    if (due.empty()) return;
    parallel_chunks(due.size(), list_chunk, [&](std::size_t begin, std::size_t end) {
        for (const Turn& turn : due.subspan(begin, end - begin))
            batches_[turn.batch].first_id =
                static_cast<std::int32_t>(std::min(next_id + (turn.before - due.front().before), most_ids));
    });
    next_id += due.back().before - due.front().before + batches_[due.back().batch].count;
    numbered_ += due.size();
}

void Nursery::give_ids(Block& block) const {
    const auto place_of = [&](std::size_t lane) { return static_cast<std::uint32_t>(block.id[lane]); };
    auto batch = batches_.begin();
    for (std::size_t lane = 0; lane < block.count; ++lane) {
        if (place_of(lane) >= batch->first + batch->count) {
            const bool is_next = place_of(lane) < batch[1].first + batch[1].count;
            batch = is_next
                        ? batch + 1
                        : std::prev(std::ranges::upper_bound(batch, batches_.end(), place_of(lane), {}, &Batch::first));
        }
        block.id[lane] = batch->first_id + static_cast<std::int32_t>(place_of(lane) - batch->first);
    }
}

Error too_many_births(const Emitter& emitter) {
    return {"emitter '{}' would take the scene past {} births, the most that an id can count; {}", emitter.name(),
            most_ids, emitter.count_setting()};
}

}  // namespace mote
