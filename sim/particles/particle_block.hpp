#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "core/math/portable_math.hpp"
#include "core/runtime/huge_pages.hpp"
#include "core/simd/lanes.hpp"
#include "sim/emitters/emitter.hpp"

namespace mote {

inline bool is_dead(double death, double time) { return time + time_tolerance >= death; }

/// What a particle's last step showed, which lets the next be quicker.
inline constexpr std::uint8_t airborne = 0;
inline constexpr std::uint8_t asleep = 1;               ///< Stuck, or at rest under forces that never change.
inline constexpr std::uint8_t retired = 2;              ///< Dead, and its last event noted.
inline constexpr std::uint8_t grounded = 3;             ///< Carried by some face.
inline constexpr std::uint8_t crushed = 4;              ///< Left no room by obstacles.
inline constexpr std::uint8_t first_sliding_state = 5;  ///< Plus n: on the plane that is its emitter's nth obstacle.

/// The face of a moving obstacle that a particle is stuck to.
struct StickAnchor {
    static constexpr std::uint32_t none = ~0U;

    std::uint32_t collider = none;  ///< Among its emitter's.
    std::uint32_t face = 0;
};

/// The seat of a particle of matter that is not yet on the grid.
inline constexpr std::uint32_t no_slot = ~0U;

inline std::unique_ptr<Lanes<std::uint32_t>> empty_slot_lanes() {
    auto slots = std::make_unique<Lanes<std::uint32_t>>();
    slots->fill(no_slot);
    return slots;
}

/// Up to `block_size` particles of one emitter, in order of birth: all that is kept of them
/// from frame to frame, 81 bytes each.
struct ParticleBlock : SlabAllocated<ParticleBlock> {
    MotionState motion;
    Lanes<double> birth, death;
    Lanes<std::uint64_t> key;
    Lanes<std::int32_t> id;
    Lanes<std::uint16_t> generation, impacts;
    LaneFlags support_state{};
    std::unique_ptr<Vec3Lanes> birth_velocity;   ///< Only under a final velocity.
    std::unique_ptr<Lanes<StickAnchor>> anchor;  ///< Only once one has stuck to a moving obstacle.
    std::unique_ptr<Lanes<std::uint32_t>> slot;  ///< Only for matter: where its grain believes it to be.
    std::unique_ptr<Vec3Lanes> flow;             ///< Only for matter that forces carry: their part of its velocity.
    std::size_t count = 0;
    double first_death = infinity;  ///< No particle dies sooner.

    ParticleSeed particle_seed(std::size_t lane) const { return {key[lane], birth[lane]}; }

    StickAnchor anchor_of(std::size_t lane) const { return anchor ? (*anchor)[lane] : StickAnchor{}; }
    void set_anchor(std::size_t lane, const StickAnchor& value) {
        if (!anchor && value.collider != StickAnchor::none) anchor = std::make_unique<Lanes<StickAnchor>>();
        if (anchor) (*anchor)[lane] = value;
    }

    void kill(std::size_t lane, double time) {
        death[lane] = min(death[lane], time);
        first_death = min(first_death, time);
    }

    void append(const ParticleBlock& source, std::size_t lane) {
        motion.copy_lane(count, source.motion, lane);
        birth[count] = source.birth[lane];
        death[count] = source.death[lane];
        key[count] = source.key[lane];
        id[count] = source.id[lane];
        generation[count] = source.generation[lane];
        impacts[count] = source.impacts[lane];
        for (const auto extra : {&ParticleBlock::birth_velocity, &ParticleBlock::flow}) {
            if (source.*extra && !(this->*extra)) this->*extra = std::make_unique<Vec3Lanes>();
            if (this->*extra) (this->*extra)->set(count, source.*extra ? (*(source.*extra))[lane] : Vec3{});
        }
        if (source.slot && !slot) slot = empty_slot_lanes();
        if (slot) (*slot)[count] = source.slot ? (*source.slot)[lane] : no_slot;
        set_anchor(count, source.anchor_of(lane));
        support_state[count] = source.support_state[lane];
        first_death = min(first_death, death[count]);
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
