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
#include "sim/particles/stepping/block_stepper.hpp"

namespace mote {

inline constexpr std::uint64_t max_ids = std::numeric_limits<std::int32_t>::max();
Error too_many_births(const Emitter& emitter);

/// Particles that are born together, with consecutive keys and ids.
struct SpawnBatch {
    double time;
    std::uint64_t first_key;
    const SpawnEvent* spawn_event;  ///< Null for an emitter's own births.
    std::uint32_t count;
    std::uint32_t first;  ///< The number of particles in the frame's earlier batches.
    std::int32_t first_id;
};

/// The ids of particles with consecutive keys.
struct IdRange {
    std::uint64_t first_key;
    std::uint32_t count;
    std::int32_t first_id;
};

/// How many of a frame's births under a cap may be scheduled before the scheduled ones must be stepped.
enum class CapPacing {
    /// All births are scheduled at once, as if each newborn will live out its lifetime.
    whole_frame,
    /// Scheduling stops at the first birth that finds the cap full, since a newborn may have been killed by then.
    until_full,
    /// Only the births at one instant are scheduled, since their own events may cause the next birth.
    one_moment
};

/// Schedules one emitter's births for a frame. They come in waves: sets of batches, each set stepped before the next is
/// scheduled.
///
/// Without a cap (`max_particles`), the waves are the emitter's own births and then each round of children that events
/// spawn. Under a cap, own births and children take the free slots strictly in order of time, so the result does not
/// depend on where frames begin.
class SpawnScheduler {
public:
    /// `taken` holds the slots of the particles alive when the frame began; it only matters under a cap.
    void begin_frame(CapOccupancy taken);

    /// Returns an upper bound on the emitter's own births in these steps.
    double max_own_births(const Emitter& emitter, const FrameSteps& steps) const;

    /// `schedule_own` and `schedule_children` ignore `max_particles`. Each returns the batches that it added, in order
    /// of time. The spawn events must stay valid until those batches are born.
    std::span<const SpawnBatch> schedule_own(const Emitter& emitter, const FrameSteps& steps);
    std::span<const SpawnBatch> schedule_children(const Emitter& emitter,
                                                  std::span<const SpawnEvent* const> spawn_events);

    /// Keeps a copy of a spawn event for `schedule_within_cap`.
    void defer(const Emitter& emitter, const SpawnEvent& spawn_event);
    /// Returns the time of the first birth, own or deferred, that is neither scheduled nor skipped; infinity if there
    /// is none.
    double next_spawn_time(const Emitter& emitter, const FrameSteps& steps);
    /// True if the cap has room for all of the frame's remaining births, own and deferred, even if nothing dies.
    bool has_capacity_for_all(const Emitter& emitter, const FrameSteps& steps) const;
    std::span<const SpawnBatch> schedule_within_cap(const Emitter& emitter, const FrameSteps& steps, CapPacing pacing);
    /// True if the cap has caused a birth to be skipped in this frame.
    bool has_just_skipped() const { return has_just_skipped_; }

    /// Records when the particles of the last wave die, now that they have been stepped. Do not call it for an emitter
    /// that respawns, where a death frees no slot.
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
    /// Assigns the ids of a block of newborns, whose `id` lanes until now hold indices among the frame's scheduled
    /// births.
    void assign_ids(ParticleBlock& block) const;
    /// Appends the ids that the frame's births have been given.
    void log_ids(std::vector<IdRange>& log) const {
        for (const SpawnBatch& batch : batches_) log.push_back({batch.first_key, batch.count, batch.first_id});
    }

    void serialize(Archive& archive);

private:
    /// An entry in the list of batches sorted by time.
    struct BatchOrder {
        double time;
        std::uint32_t batch;
        std::uint32_t before;  ///< The number of particles born in earlier entries.
    };

    /// The emitter's next birth or burst of its own.
    struct ScheduledBirth {
        double time;
        bool is_burst;
        BirthSchedule::Progress goal;  ///< The schedule's progress at the end of the birth's substep.
    };

    /// An index into `deferred_`, with its time. The earliest compares greatest, so that it is at the top of the heap.
    struct PendingSpawn {
        double time;
        std::size_t spawn_event;

        friend bool operator<(const PendingSpawn& a, const PendingSpawn& b) {
            return std::pair(a.time, a.spawn_event) > std::pair(b.time, b.spawn_event);
        }
    };

    std::optional<ScheduledBirth> next_own(const BirthSchedule& schedule, const FrameSteps& steps);
    /// Advances the schedule past `birth`, and returns it as a batch whose `first` is not yet set.
    SpawnBatch take_own(const BirthSchedule& schedule, const ScheduledBirth& birth);
    SpawnBatch take_deferred(const Emitter& emitter);
    void schedule_batch(const Emitter& emitter, const SpawnBatch& batch);
    std::uint64_t free_capacity_at(const Emitter& emitter, double time);
    /// Schedules as much of the batch as `free_capacity` allows, and records the slots that it takes.
    void schedule_capped(const Emitter& emitter, SpawnBatch batch, std::uint64_t free_capacity);
    /// Skips the rate's births up to the next death.
    void skip_while_full(const BirthSchedule& schedule, const FrameSteps& steps);
    BirthSchedule::Progress progress_due(const BirthSchedule& schedule, const FrameSteps& steps) const;
    /// Appends and returns `batches` unset batches, which will hold `births` particles from `first_time` on.
    std::span<SpawnBatch> extend(const Emitter& emitter, std::size_t batches, double births, double first_time);
    /// Schedules the rate's next `count` births, none before `time`, ignoring the cap. They must lie between `after`
    /// and `until`.
    void schedule_rate_births(const Emitter& emitter, double count, double time, double after, double until);
    void sort_batches();

    BirthSchedule::Progress progress_;
    Buffer<SpawnBatch> batches_;
    Buffer<BatchOrder> batch_order_;  // The batches, sorted by time.
    std::size_t with_ids_ = 0;
    bool is_sorted_ = true;
    std::size_t own_step_ = 0;     // The substep up to which own births are scheduled.
    double own_time_ = -infinity;  // The time up to which own births are scheduled.
    CapOccupancy stepped_;         // The slots of the particles whose deaths in this frame are known.
    CapOccupancy unstepped_;       // The slots of the wave being scheduled, if each lives out its lifetime.
    std::vector<SpawnEvent> deferred_;
    std::vector<PendingSpawn> pending_;  // A heap of the deferred spawn events that are not yet scheduled.
    double pending_births_ = 0;
    bool has_just_skipped_ = false;
    bool has_skipped_ = false;
};

}  // namespace mote
