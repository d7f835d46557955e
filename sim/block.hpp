#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "core/huge_pages.hpp"
#include "core/lanes.hpp"
#include "core/math.hpp"
#include "sim/emitters/emitter.hpp"

namespace mote {

inline bool is_dead(double death, double time) { return time + time_tolerance >= death; }

/// What a particle's last step showed, which lets the next be quicker.
inline constexpr std::uint8_t unsupported = 0;
inline constexpr std::uint8_t asleep = 1;       ///< Stuck, or at rest under forces that never change.
inline constexpr std::uint8_t gone = 2;         ///< Dead, and its last event noted.
inline constexpr std::uint8_t grounded = 3;     ///< Carried by some face.
inline constexpr std::uint8_t crushed = 4;      ///< Left no room by obstacles.
inline constexpr std::uint8_t first_slide = 5;  ///< Plus n: on the plane that is its emitter's nth obstacle.

/// The face of a moving obstacle that a particle is stuck to.
struct Anchor {
    static constexpr std::uint32_t none = ~0U;

    std::uint32_t obstacle = none;  ///< Among its emitter's.
    std::uint32_t face = 0;
};

/// The seat of a particle of matter that is not yet on the grid.
inline constexpr std::uint32_t unseated = ~0U;

inline std::unique_ptr<Lanes<std::uint32_t>> unseated_lanes() {
    auto seats = std::make_unique<Lanes<std::uint32_t>>();
    seats->fill(unseated);
    return seats;
}

/// Up to `block_size` particles of one emitter, in order of birth: all that is kept of them
/// from frame to frame, 81 bytes each.
struct Block : InSlabs<Block> {
    Motion motion;
    Lanes<double> birth, death;
    Lanes<std::uint64_t> key;
    Lanes<std::int32_t> id;
    Lanes<std::uint16_t> generation, impacts;
    LaneFlags footing{};
    std::unique_ptr<Vec3Lanes> birth_velocity;   ///< Only under a final velocity.
    std::unique_ptr<Lanes<Anchor>> anchor;       ///< Only once one has stuck to a moving obstacle.
    std::unique_ptr<Lanes<std::uint32_t>> seat;  ///< Only for matter: where its grain believes it to be.
    std::unique_ptr<Vec3Lanes> flow;             ///< Only for matter that forces carry: their part of its velocity.
    std::size_t count = 0;
    double first_death = infinity;  ///< No particle dies sooner.

    Origin origin(std::size_t lane) const { return {key[lane], birth[lane]}; }

    Anchor anchor_of(std::size_t lane) const { return anchor ? (*anchor)[lane] : Anchor{}; }
    void set_anchor(std::size_t lane, const Anchor& value) {
        if (!anchor && value.obstacle != Anchor::none) anchor = std::make_unique<Lanes<Anchor>>();
        if (anchor) (*anchor)[lane] = value;
    }

    void kill(std::size_t lane, double time) {
        death[lane] = lesser(death[lane], time);
        first_death = lesser(first_death, time);
    }

    void append(const Block& source, std::size_t lane) {
        motion.copy_lane(count, source.motion, lane);
        birth[count] = source.birth[lane];
        death[count] = source.death[lane];
        key[count] = source.key[lane];
        id[count] = source.id[lane];
        generation[count] = source.generation[lane];
        impacts[count] = source.impacts[lane];
        for (const auto extra : {&Block::birth_velocity, &Block::flow}) {
            if (source.*extra && !(this->*extra)) this->*extra = std::make_unique<Vec3Lanes>();
            if (this->*extra) (this->*extra)->set(count, source.*extra ? (*(source.*extra))[lane] : Vec3{});
        }
        if (source.seat && !seat) seat = unseated_lanes();
        if (seat) (*seat)[count] = source.seat ? (*source.seat)[lane] : unseated;
        set_anchor(count, source.anchor_of(lane));
        footing[count] = source.footing[lane];
        first_death = lesser(first_death, death[count]);
        ++count;
    }

    /// Empties the block and returns how many it held. Its lanes stay readable, so that they can
    /// be appended again, in order, to this block or an earlier one.
    std::size_t release() {
        first_death = infinity;
        return std::exchange(count, 0);
    }
};

}  // namespace mote
