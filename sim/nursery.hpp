#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/archive.hpp"
#include "core/buffer.hpp"
#include "core/error.hpp"
#include "sim/block_stepper.hpp"
#include "sim/events/litter.hpp"
#include "sim/occupancy.hpp"

namespace mote {

inline constexpr std::uint64_t most_ids = std::numeric_limits<std::int32_t>::max();
Error too_many_births(const Emitter& emitter);

/// Particles that are born together, with consecutive keys and ids.
struct Batch {
    double time;
    std::uint64_t first_key;
    const Litter* litter;  ///< Null for an emitter's own births.
    std::uint32_t count;
    std::uint32_t first;  ///< How many the frame's earlier batches hold.
    std::int32_t first_id;
};

/// Books one emitter's births for a frame, within its `max_particles`. They come in waves: its
/// own first, and then each round of children that events bring.
class Nursery {
public:
    /// `taken` holds the places of the particles alive when the frame began; it only matters under a cap.
    void begin_frame(Occupancy taken);

    /// How many births of its own the emitter may have in these steps.
    double most_own_births(const Emitter& emitter, const FrameSteps& steps) const;

    /// Each returns the batches that it added, in order of time. The litters must last until those are born.
    std::span<const Batch> book_own(const Emitter& emitter, const FrameSteps& steps);
    std::span<const Batch> book_children(const Emitter& emitter, std::span<const Litter* const> litters);

    /// Tells the cap when the particles of the last wave die, now that they have been stepped. Not for an
    /// emitter that respawns, where a death frees no place.
    void add_places(const Occupancy& taken) { earlier_.add(taken); }

    std::uint32_t booked() const { return batches_.empty() ? 0 : batches_.back().first + batches_.back().count; }
    bool has_skipped() const { return has_skipped_; }
    bool is_in_order() const { return is_sorted_; }

    /// Gives ids from `next_id` on to the batches born up to `time` that have none yet.
    void number_until(double time, std::uint64_t& next_id);
    /// Turns the places in the frame's bookings, which a block of newborns holds for ids, into ids.
    void give_ids(Block& block) const;

    void keep(Archive& archive);

private:
    struct Turn {
        double time;
        std::uint32_t batch;
        std::uint32_t before;  ///< How many are born in earlier turns.
    };

    /// Books as many as there is room for, and returns whether that was all.
    bool book(const Emitter& emitter, double time, std::uint64_t first_key, std::uint64_t count, const Litter* litter);
    /// A wave is booked birth by birth, in `living_`, only if its `births` could fill the cap.
    void begin_wave(const Emitter& emitter, double births);
    BirthSchedule::Progress progress_due(const BirthSchedule& schedule, const FrameSteps& steps) const;
    /// Room for more batches, which will hold `births` from `first_time` on.
    std::span<Batch> extend(const Emitter& emitter, std::size_t batches, double births, double first_time);
    /// With room to spare: the rate's next births, none before `time`. They lie between `after` and `until`.
    void book_flow(const Emitter& emitter, double count, double time, double after, double until);
    void put_in_order();

    BirthSchedule::Progress progress_;
    Buffer<Batch> batches_;
    Buffer<Turn> turns_;  // The batches by time.
    std::size_t numbered_ = 0;
    bool is_sorted_ = true;
    Occupancy earlier_;  // The places held by all that came before this wave.
    Occupancy living_;
    bool cap_may_fill_ = false;
    bool has_skipped_ = false;
};

}  // namespace mote
