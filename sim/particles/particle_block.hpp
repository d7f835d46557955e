#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "core/math/portable_math.hpp"
#include "core/runtime/huge_pages.hpp"
#include "core/simd/lanes.hpp"
#include "sim/emitters/emitter.hpp"

namespace mote {

inline bool is_dead(double death, double time) { return time + time_tolerance >= death; }

/// These are the values of `ParticleBlock::support_state`: what the last step found, which lets the next one skip work.
inline constexpr std::uint8_t airborne = 0;
inline constexpr std::uint8_t asleep = 1;    ///< Stuck, or at rest under forces that never change.
inline constexpr std::uint8_t retired = 2;   ///< Dead, with its last event recorded.
inline constexpr std::uint8_t grounded = 3;  ///< Supported by a collider's face.
inline constexpr std::uint8_t crushed = 4;   ///< Squeezed between colliders, with no room left.
/// This value plus n means sliding on, or riding on, one face of the emitter's nth collider.
inline constexpr std::uint8_t first_sliding_state = 5;

/// The face of a moving collider that a particle is stuck to.
struct StickAnchor {
    static constexpr std::uint32_t none = ~0U;

    std::uint32_t collider = none;  ///< An index into `EmitterPhysics::colliders`.
    std::uint32_t face = 0;
};

/// Per-particle state that a solver keeps in a block. It follows the particles as blocks are repacked.
class SolverColumns {
public:
    virtual ~SolverColumns() = default;

    /// Returns columns of the same kind, as newborn particles have them.
    virtual std::unique_ptr<SolverColumns> make_blank() const = 0;
    /// `source` is of the same kind, or null for a particle that the solver has not met yet.
    virtual void copy_lane(std::size_t to, const SolverColumns* source, std::size_t from) = 0;
};

/// What a block keeps for an emitter with a `release`. A particle's `birth` in the block is then when it begins to age.
struct HoldColumns {
    Lanes<double> creation;  ///< When the particle appeared, which decides its draws.
    Lanes<std::uint32_t> face;
    Vec3Lanes place;     ///< With `face`, the FaceAttachment on the emitter's shape.
    Vec3Lanes velocity;  ///< The birth velocity, along the axes of that face.
    LaneFlags is_held;

    void copy_lane(std::size_t to, const HoldColumns& source, std::size_t from) {
        creation[to] = source.creation[from];
        face[to] = source.face[from];
        place.set(to, source.place[from]);
        velocity.set(to, source.velocity[from]);
        is_held[to] = source.is_held[from];
    }
};

/// Up to `block_size` particles of one emitter, in order of birth, as a structure of arrays with one lane per particle.
/// It holds all that is kept of them from frame to frame, 81 bytes each.
struct ParticleBlock : SlabAllocated<ParticleBlock> {
    MotionState motion;
    Lanes<double> birth, death;
    Lanes<std::uint64_t> key;
    Lanes<std::int32_t> id;
    Lanes<std::uint16_t> generation, impacts;
    LaneFlags support_state{};
    std::unique_ptr<Vec3Lanes> birth_velocity;      ///< Null unless the emitter has a `final_velocity`.
    std::unique_ptr<Lanes<StickAnchor>> anchor;     ///< Null until a particle sticks to a moving collider.
    std::unique_ptr<SolverColumns> solver_columns;  ///< Null unless the emitter's solver has added some.
    std::size_t count = 0;
    std::size_t waiting = 0;        ///< Within a frame, this many of the last lanes were held when it began.
    double first_death = infinity;  ///< No particle dies sooner.

    std::vector<Lanes<double>> stored;  ///< The columns that `StoredAttributes` lays out.

    std::unique_ptr<HoldColumns> hold;  ///< Null unless the emitter has a `release`.

    bool is_held(std::size_t lane) const { return hold && hold->is_held[lane] != 0; }
    ParticleSeed particle_seed(std::size_t lane) const {
        return {key[lane], hold ? hold->creation[lane] : birth[lane], stored.empty() ? nullptr : stored.data(), lane};
    }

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
        if (source.birth_velocity && !birth_velocity) birth_velocity = std::make_unique<Vec3Lanes>();
        if (birth_velocity) birth_velocity->set(count, source.birth_velocity ? (*source.birth_velocity)[lane] : Vec3{});
        if (source.solver_columns && !solver_columns) solver_columns = source.solver_columns->make_blank();
        if (solver_columns) solver_columns->copy_lane(count, source.solver_columns.get(), lane);
        if (stored.size() != source.stored.size()) stored.resize(source.stored.size());
        for (std::size_t column = 0; column < stored.size(); ++column)
            stored[column][count] = source.stored[column][lane];
        if (source.hold && !hold) hold = std::make_unique<HoldColumns>();
        if (hold) hold->copy_lane(count, *source.hold, lane);
        set_anchor(count, source.anchor_of(lane));
        support_state[count] = source.support_state[lane];
        first_death = min(first_death, death[count]);
        ++count;
    }

    /// Empties the block and returns how many it held. Its lanes stay readable, so that they can
    /// be appended again, in order, to this block or an earlier one.
    std::size_t clear() {
        first_death = infinity;
        return std::exchange(count, 0);
    }
};

}  // namespace mote
