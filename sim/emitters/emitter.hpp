#pragma once

#include <cstdint>
#include <string>

#include "core/math/random.hpp"
#include "sim/emitters/birth_schedule.hpp"
#include "sim/emitters/emitter_settings.hpp"
#include "sim/emitters/fill_lattice.hpp"
#include "sim/events/spawn_event.hpp"

namespace mote {

/// All that a particle's fixed attributes depend on. They are worked out from this whenever they
/// are needed, which costs less than carrying them through memory on every frame.
struct ParticleSeed {
    std::uint64_t key;  ///< Its place among its emitter's births; for a child, a hash of its parent's and its own.
    double birth;
};

/// A particle at some moment of its life.
struct ParticleState {
    ParticleSeed particle_seed;
    double age, speed;
};

/// Decides a particle's birth and its attributes, as pure functions of its Origin.
class Emitter {
public:
    struct InitialState {
        Vec3 position, velocity;

        InitialState from(const ParentState& parent, double inherited) const {
            return {position + parent.position, velocity + inherited * parent.velocity};
        }
    };

    Emitter(std::size_t index, std::string name, EmitterSettings settings, std::int64_t seed, const Clock& clock);

    std::size_t index() const { return index_; }
    const EmitterSettings& settings() const { return settings_; }
    const std::string& name() const { return name_; }
    std::uint64_t seed() const { return seed_; }
    const BirthSchedule& schedule() const { return schedule_; }
    /// The setting to change for fewer particles.
    std::string_view count_advice() const;
    /// Replaces that advice, unless the new one is empty.
    void set_count_advice(std::string advice) { count_advice_ = std::move(advice); }
    /// The first of a litter's consecutive keys. Listed points and fills start from their first place.
    std::uint64_t first_child_key(std::uint64_t hash) const {
        return hash / 2 / source_point_count() * source_point_count();
    }
    /// The key of a particle that is born again, at the same listed point or place in a fill.
    std::uint64_t respawn_key(std::uint64_t hash, std::uint64_t key) const {
        return first_child_key(hash) + key % source_point_count();
    }

    /// `parent` is null unless an event starts it.
    InitialState initial_state(const ParticleSeed& particle_seed, const ParentState* parent) const {
        return initial_state(particle_seed, parent, nullptr, 0);
    }
    /// The same bits for a block's particles, mostly in vectors.
    void initial_states(std::span<const std::uint64_t> keys, const Lanes<double>& births,
                        const Lanes<const ParentState*>& parents, MotionState& motion) const;
    /// When it dies, unless something kills it sooner.
    double death(const ParticleSeed& particle_seed) const {
        return min(particle_seed.birth + lifetime(particle_seed), cull_time(particle_seed.birth));
    }
    /// When it stops counting toward `max_particles`: one that respawns keeps its place until `kill_at`.
    double slot_release_time(double birth, double death) const {
        return settings_.timing.respawn ? cull_time(birth) : death;
    }
    /// Infinite if unlimited.
    double lifetime(const ParticleSeed& particle_seed) const {
        if (!settings_.lifetime) return infinity;
        return sample(*settings_.lifetime, particle_seed, RandomPurpose::lifetime).seconds;
    }
    double mass(const ParticleSeed& particle_seed) const {
        if (!settings_.matter) return sample(settings_.mass, particle_seed, RandomPurpose::mass);
        const double side = 2 * birth_radius(particle_seed);
        return settings_.matter->density * side * side * side;
    }
    double restitution(const ParticleSeed& particle_seed) const {
        return settings_.matter ? 0 : sample(settings_.restitution, particle_seed, RandomPurpose::restitution);
    }
    bool restitution_varies() const {
        return settings_.restitution.varies() || settings_.restitution.at(0).is_random();
    }
    /// Only if the emitter has one.
    Vec3 final_velocity(const ParticleSeed& particle_seed) const;
    /// Numbers for the way that a rough surface scatters one of its bounces.
    RandomSample roughness_sample(const ParticleSeed& particle_seed, std::uint32_t impact) const {
        return random_.uniform(particle_seed.key, RandomPurpose::roughness, impact);
    }

    /// Those that are the same for all its particles, all their lives.
    AttributeSet shared_attributes() const;
    /// Whether a particle's radius may change during its life.
    bool radius_varies() const;
    double radius(const ParticleState& particle) const;
    Vec3 color(const ParticleState& particle) const;
    double opacity(const ParticleState& particle) const;
    double angle(const ParticleState& particle) const;

private:
    struct BlockSamples;

    template <class T>
    T sample(const BirthValue<T>& value, const ParticleSeed& particle_seed, RandomPurpose purpose) const {
        const UniformRange<T> range = value.at(particle_seed.birth);
        return range.is_random() ? sample_uniform(range, random_.uniform(particle_seed.key, purpose)) : range.low;
    }

    /// What the emitter's point cache holds for a particle, if it has that column.
    template <class T>
    const T* cached(Buffer<T> Frame::*column, const ParticleSeed& particle_seed) const {
        const Frame* const cache = settings_.shape->cache();
        return cache != nullptr && !(cache->*column).empty() ? &(cache->*column)[particle_seed.key % cache->count]
                                                             : nullptr;
    }
    double cull_time(double birth) const {
        const std::optional<TimePoint>& kill_at = settings_.timing.kill_at;
        if (kill_at && birth <= kill_at->seconds + time_tolerance) return kill_at->seconds;
        return infinity;
    }
    Vec3 birth_velocity(const ParticleSeed& particle_seed) const;
    double birth_radius(const ParticleSeed& particle_seed) const;
    Vec3 birth_color(const ParticleSeed& particle_seed) const;

    FillLattice make_lattice(double start) const;
    BirthSchedule make_schedule(const Clock& clock) const;
    std::uint64_t source_point_count() const;
    template <class T>
    Vec3 modulation(Curve<T> AttributeCurves::*curve, const ParticleState& particle) const;
    bool has_constant_emission() const;
    void sample_block(std::span<const std::uint64_t> keys, BlockSamples& samples) const;
    /// The result is the same without `draws`.
    InitialState initial_state(const ParticleSeed& particle_seed, const ParentState* parent,
                               const BlockSamples* samples, std::size_t lane) const;
    ShapeSample place(const ParticleSeed& particle_seed, const Vec3& scale, const BlockSamples* samples,
                      std::size_t lane) const;
    Vec3 heading(const ParticleSeed& particle_seed, const Pose& pose, const ShapeSample& point,
                 const ParentState* parent, const BlockSamples* samples, std::size_t lane) const;
    double spread_at(double time) const {
        return min(180.0, settings_.spread.at(time) + settings_.shape->cone_angle());
    }

    std::size_t index_;
    std::string name_;
    EmitterSettings settings_;
    std::uint64_t seed_;
    RandomStream random_;
    Pose fixed_pose_;
    FillLattice lattice_;
    BirthSchedule schedule_;
    std::string count_advice_;
};

}  // namespace mote
