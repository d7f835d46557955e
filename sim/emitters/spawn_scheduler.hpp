#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/error.hpp"
#include "core/runtime/archive.hpp"
#include "core/runtime/buffer.hpp"
#include "sim/emitters/cap_occupancy.hpp"
#include "sim/events/spawn_event.hpp"
#include "sim/particles/block_stepper.hpp"

namespace mote {

inline constexpr std::uint64_t max_ids = std::numeric_limits<std::int32_t>::max();
Error too_many_births(const Emitter& emitter);

/// Particles that are born together, with consecutive keys and ids.
struct SpawnBatch {
    double time;
    std::uint64_t first_key;
    const SpawnEvent* spawn_event;  ///< Null for an emitter's own births.
    std::uint32_t count;
    std::uint32_t first;  ///< How many the frame's earlier batches hold.
    std::int32_t first_id;
};

/// How much of a frame's births under a cap may be booked before those that are booked must be stepped.
enum class CapPacing {
    /// All of them, as if each newborn will live out its lifetime.
    whole_frame,
    /// Up to the first that finds no room, since a newborn may have been killed by then.
    until_full,
    /// Those of one moment, since their own events may bring the next.
    one_moment
};

/// Books one emitter's births for a frame. They come in waves, each of which is stepped before the next is booked.
///
/// Without a `max_particles` the waves are its own births, and then each round of children that events bring. Under
/// one, own births and children take the free places strictly in order of time, so the frames make no difference.
class SpawnScheduler {
public:
    /// `taken` holds the places of the particles alive when the frame began; it only matters under a cap.
    void begin_frame(CapOccupancy taken);

    /// How many births of its own the emitter may have in these steps.
    double max_own_births(const Emitter& emitter, const FrameSteps& steps) const;

    /// These two ignore `max_particles`. Each returns the batches that it added, in order of time. The litters must
    /// last until those are born.
    std::span<const SpawnBatch> schedule_own(const Emitter& emitter, const FrameSteps& steps);
    std::span<const SpawnBatch> schedule_children(const Emitter& emitter,
                                                  std::span<const SpawnEvent* const> spawn_events);

    /// Keeps a copy of a litter for `schedule_within_cap`.
    void defer(const Emitter& emitter, const SpawnEvent& spawn_event);
    /// The time of the first birth, of its own or held, that is neither booked nor skipped; infinite if there is none.
    double next_spawn_time(const Emitter& emitter, const FrameSteps& steps);
    /// Whether the cap has room for all of those, whatever dies.
    bool has_capacity_for_all(const Emitter& emitter, const FrameSteps& steps) const;
    std::span<const SpawnBatch> schedule_within_cap(const Emitter& emitter, const FrameSteps& steps, CapPacing pacing);
    /// Whether the cap has turned a birth away in this frame.
    bool has_just_skipped() const { return has_just_skipped_; }

    /// Tells the cap when the particles of the last wave die, now that they have been stepped. Not for an
    /// emitter that respawns, where a death frees no place.
    void add_occupancy(const CapOccupancy& taken) {
        stepped_.add(taken);
        unstepped_.clear();
    }

    std::uint32_t scheduled_count() const {
        return batches_.empty() ? 0 : batches_.back().first + batches_.back().count;
    }
    bool has_skipped() const { return has_skipped_; }
    bool is_in_order() const { return is_sorted_; }

    /// Gives ids from `next_id` on to the batches born up to `time` that have none yet.
    void assign_ids_until(double time, std::uint64_t& next_id);
    /// Turns the places in the frame's bookings, which a block of newborns holds for ids, into ids.
    void assign_ids(ParticleBlock& block) const;

    void serialize(Archive& archive);

private:
    struct BatchOrder {
        double time;
        std::uint32_t batch;
        std::uint32_t before;  ///< How many are born in earlier turns.
    };

    /// The emitter's next birth or burst of its own.
    struct ScheduledBirth {
        double time;
        bool is_burst;
        BirthSchedule::Progress goal;  ///< By the end of its step.
    };

    /// A place in `deferred_`. The earliest is the greatest, as a heap wants it.
    struct PendingSpawn {
        double time;
        std::size_t spawn_event;

        friend bool operator<(const PendingSpawn& a, const PendingSpawn& b) {
            return std::pair(a.time, a.spawn_event) > std::pair(b.time, b.spawn_event);
        }
    };

    std::optional<ScheduledBirth> next_own(const BirthSchedule& schedule, const FrameSteps& steps);
    /// Moves the schedule past it, and returns it as a batch that has no place yet.
    SpawnBatch take_own(const BirthSchedule& schedule, const ScheduledBirth& birth);
    SpawnBatch take_deferred(const Emitter& emitter);
    void schedule_batch(const Emitter& emitter, const SpawnBatch& batch);
    std::uint64_t free_capacity_at(const Emitter& emitter, double time);
    /// Books as many of the batch as there is `room` for, and notes the places that they take.
    void schedule_capped(const Emitter& emitter, SpawnBatch batch, std::uint64_t free_capacity);
    /// Skips the rate's births up to the next death.
    void skip_while_full(const BirthSchedule& schedule, const FrameSteps& steps);
    BirthSchedule::Progress progress_due(const BirthSchedule& schedule, const FrameSteps& steps) const;
    /// Room for more batches, which will hold `births` from `first_time` on.
    std::span<SpawnBatch> extend(const Emitter& emitter, std::size_t batches, double births, double first_time);
    /// With room to spare: the rate's next births, none before `time`. They lie between `after` and `until`.
    void schedule_rate_births(const Emitter& emitter, double count, double time, double after, double until);
    void sort_batches();

    BirthSchedule::Progress progress_;
    Buffer<SpawnBatch> batches_;
    Buffer<BatchOrder> batch_order_;  // The batches by time.
    std::size_t with_ids_ = 0;
    bool is_sorted_ = true;
    std::size_t own_step_ = 0;     // The emitter's own births are booked up to this step of the frame,
    double own_time_ = -infinity;  // and this time.
    CapOccupancy stepped_;         // The places of the particles whose deaths in this frame are known.
    CapOccupancy unstepped_;       // Those of the wave being booked, if each lives out its lifetime.
    std::vector<SpawnEvent> deferred_;
    std::vector<PendingSpawn> pending_;  // A heap of the held litters that have not had their turn.
    double pending_births_ = 0;
    bool has_just_skipped_ = false;
    bool has_skipped_ = false;
};

}  // namespace mote
