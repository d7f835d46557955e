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

}  // namespace

void Nursery::begin_frame(Occupancy taken) {
    earlier_ = std::move(taken);
    batches_ = Buffer<Batch>();
    turns_ = Buffer<Turn>();
    numbered_ = 0;
    is_sorted_ = true;
}

void Nursery::begin_wave(const Emitter& emitter, double births) {
    const Timing& timing = emitter.settings().timing;
    cap_may_fill_ = timing.max_particles && (timing.respawn || static_cast<double>(earlier_.size()) + births >
                                                                   static_cast<double>(*timing.max_particles));
    living_ = cap_may_fill_ ? earlier_ : Occupancy();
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

bool Nursery::book(const Emitter& emitter, double time, std::uint64_t first_key, std::uint64_t count,
                   const Litter* litter) {
    std::uint64_t admitted = count;
    const auto& cap = emitter.settings().timing.max_particles;
    if (cap_may_fill_ && (litter == nullptr || !litter->is_respawn)) {  // A respawn has kept its place.
        living_.free_until(time);
        admitted = std::min(count, static_cast<std::uint64_t>(*cap) -
                                       std::min<std::uint64_t>(living_.size(), static_cast<std::uint64_t>(*cap)));
        for (std::uint64_t i = 0; i < admitted; ++i) {
            const double end = emitter.place_freed(time, emitter.death({first_key + i, time}));
            living_.add(end);
            if (emitter.settings().timing.respawn) earlier_.add(end);
        }
        has_skipped_ = has_skipped_ || admitted < count;
    }
    if (admitted > 0) {
        const std::uint32_t first = booked();
        extend(emitter, 1, static_cast<double>(admitted), time)[0] = {
            time, first_key, litter, static_cast<std::uint32_t>(admitted), first, 0};
    }
    return admitted == count;
}

void Nursery::book_flow(const Emitter& emitter, double count, double time, double after, double until) {
    const BirthSchedule& schedule = emitter.schedule();
    const std::uint32_t first = booked();
    time = greater(time, schedule.rate_time(progress_.from_rate, after, until));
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
    begin_wave(emitter, schedule.births(due));
    if (!cap_may_fill_ && due.from_rate > 0 && due.from_rate <= most_ids)
        batches_.reserve(first + static_cast<std::size_t>(due.from_rate) + steps.count());
    for (std::size_t step = 0; step < steps.count(); ++step) {
        const double until = steps.boundaries[step + 1];
        const BirthSchedule::Progress goal = schedule.progress_at(until);
        double time = steps.boundaries[step];
        while (progress_.bursts < goal.bursts || progress_.from_rate < goal.from_rate) {
            if (!cap_may_fill_ && progress_.bursts >= goal.bursts) {
                book_flow(emitter, goal.from_rate - progress_.from_rate, time, steps.boundaries[step], until);
                break;
            }
            const double burst_time =
                progress_.bursts < goal.bursts ? lesser(schedule.burst_time(progress_.bursts), until) : infinity;
            const double rate_time = progress_.from_rate < goal.from_rate
                                         ? schedule.rate_time(progress_.from_rate, steps.boundaries[step], until)
                                         : infinity;
            const bool is_burst = burst_time <= rate_time;
            time = greater(time, lesser(burst_time, rate_time));
            const std::uint64_t key = key_at(schedule, progress_);
            count_one(is_burst ? progress_.bursts : progress_.from_rate);
            if (book(emitter, time, key, is_burst ? schedule.burst_size() : 1, nullptr)) continue;
            // It is full, so all the rate's births up to the next death are skipped at once.
            throw_if_interrupted();
            const double next_death = living_.next_end() - 3 * time_tolerance;
            progress_.from_rate =
                greater(progress_.from_rate, schedule.progress_at(lesser(next_death, until)).from_rate);
        }
    }
    return std::span(batches_).subspan(first);
}

std::span<const Batch> Nursery::book_children(const Emitter& emitter, std::span<const Litter* const> litters) {
    const std::size_t first = batches_.size();
    const std::optional<int> last_generation = emitter.settings().events.max_generations;
    Buffer<Batch> sorted = parallel_list_if(
        litters.size(),
        [&](std::size_t i) {
            return litters[i]->count > 0 && (!last_generation || litters[i]->generation <= *last_generation);
        },
        [&](std::size_t i) {
            const Litter& litter = *litters[i];
            return Batch{litter.time, litter.is_respawn ? litter.key : emitter.first_child_key(litter.key),
                         &litter,     litter.count,
                         0,           0};
        });
    parallel_stable_sort(sorted, &Batch::time);
    const std::vector<std::size_t> offsets =
        chunk_offsets(sorted.size(), [&](std::size_t i) { return sorted[i].count; });
    begin_wave(emitter, static_cast<double>(offsets.back()));
    if (cap_may_fill_) {
        for (const Batch& batch : sorted) book(emitter, batch.time, batch.first_key, batch.count, batch.litter);
    } else if (!sorted.empty()) {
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
