#pragma once

#include <cstdint>
#include <string>

#include "core/math/random.hpp"
#include "sim/emitters/birth_schedule.hpp"
#include "sim/emitters/emitter_settings.hpp"
#include "sim/emitters/fill_lattice.hpp"
#include "sim/emitters/stored_attributes.hpp"
#include "sim/events/spawn_event.hpp"

namespace mote {

/// The key and birth time from which all of a particle's fixed attributes derive. They are recomputed whenever they are
/// needed, which costs less than carrying them through memory on every frame.
struct ParticleSeed {
    /// The particle's index among its emitter's births. A child's key is a hash of its parent's key and the event, plus
    /// its index among the event's children.
    std::uint64_t key;
    double birth;
    const Lanes<double>* stored = nullptr;  ///< The columns of its block that scripts have written, if there are any.
    std::size_t lane = 0;
};

/// The inputs to a particle's time-varying attributes: its seed, its age in seconds and its speed in m/s.
struct ParticleState {
    ParticleSeed particle_seed;
    double age, speed;
};

/// Computes a particle's initial state and its attributes, as pure functions of its ParticleSeed.
class Emitter {
public:
    /// A particle's position and velocity at birth.
    struct InitialState {
        Vec3 position, velocity;
    };

    Emitter(std::size_t index, std::string name, EmitterSettings settings, std::int64_t seed, const Clock& clock);

    std::size_t index() const { return index_; }
    /// Returns the emitter that its particles belong to in outputs. That of copies is their originals'.
    std::size_t shown_index() const { return settings_.original.value_or(index_); }
    const EmitterSettings& settings() const { return settings_; }
    const std::string& name() const { return name_; }
    std::uint64_t seed() const { return seed_; }
    const StoredAttributes& stored() const { return stored_; }
    const BirthSchedule& schedule() const { return schedule_; }
    /// Returns advice, for error messages, on which setting to change for fewer particles.
    std::string_view count_advice() const;
    /// Overrides `count_advice`, unless `advice` is empty.
    void set_count_advice(std::string advice) { count_advice_ = std::move(advice); }
    /// Returns the first of a spawn event's consecutive keys. It maps to the first point of a point list or a fill.
    std::uint64_t first_child_key(std::uint64_t hash) const {
        return hash / 2 / source_point_count() * source_point_count();
    }
    /// Returns the key of a respawned particle, which maps to the same point of a point list or a fill as `key`.
    std::uint64_t respawn_key(std::uint64_t hash, std::uint64_t key) const {
        return first_child_key(hash) + key % source_point_count();
    }

    /// `parent` is null unless an event spawns the particle.
    InitialState initial_state(const ParticleSeed& particle_seed, const ParentState* parent) const {
        return initial_state(particle_seed, parent, nullptr, 0);
    }
    /// Computes `initial_state` for a block's particles, bit for bit, but mostly vectorised.
    void initial_states(std::span<const std::uint64_t> keys, const Lanes<double>& births,
                        const Lanes<const ParentState*>& parents, MotionState& motion) const;
    /// Returns where the origin of the emitter's shape is for the children of a parent.
    Vec3 child_origin(const ParentState& parent, double time) const;
    /// Returns the time at which a particle dies, unless something kills it sooner. One that is held does not age.
    double death(const ParticleSeed& particle_seed) const {
        if (settings_.shape->is_absent_at(particle_seed.birth)) return particle_seed.birth;
        return settings_.release ? cull_time(particle_seed.birth)
                                 : death_if_released(particle_seed, particle_seed.birth);
    }
    double death_if_released(const ParticleSeed& particle_seed, double time) const {
        return min(time + lifetime(particle_seed), cull_time(particle_seed.birth));
    }
    /// Returns when a particle stops counting toward `max_particles`. One that respawns keeps its slot until `kill_at`.
    double cap_release_time(double birth, double death) const {
        return settings_.timing.respawn ? cull_time(birth) : death;
    }
    /// Returns the lifetime in seconds, or infinity if it is unlimited.
    double lifetime(const ParticleSeed& particle_seed) const {
        if (!settings_.lifetime) return infinity;
        return sample(*settings_.lifetime, particle_seed, RandomPurpose::lifetime).seconds;
    }
    double mass(const ParticleSeed& particle_seed) const {
        if (const auto* const kept = stored_column(ScriptVariable::Source::mass, particle_seed))
            return (*kept)[particle_seed.lane];
        return settings_.density ? mass_by_density(particle_seed)
                                 : sample(settings_.mass, particle_seed, RandomPurpose::mass);
    }
    double mass_by_density(const ParticleSeed& particle_seed) const {
        const double side = 2 * birth_radius(particle_seed);
        return *settings_.density * side * side * side;
    }
    double inherited_share(const ParticleSeed& particle_seed) const {
        return sample(settings_.inherit_velocity, particle_seed, RandomPurpose::inherit_velocity);
    }
    double restitution(const ParticleSeed& particle_seed) const {
        return sample(settings_.restitution, particle_seed, RandomPurpose::restitution);
    }
    bool restitution_varies() const {
        return settings_.restitution.varies() || settings_.restitution.at(0).is_random();
    }
    /// The emitter must have a `final_velocity` setting.
    Vec3 final_velocity(const ParticleSeed& particle_seed) const;
    /// Returns the random numbers with which a rough surface scatters one of a particle's bounces.
    RandomSample roughness_sample(const ParticleSeed& particle_seed, std::uint32_t impact) const {
        return random_.uniform(particle_seed.key, RandomPurpose::roughness, impact);
    }

    /// Returns the attributes that are equal for all the emitter's particles at all ages.
    AttributeSet shared_attributes() const;
    /// True if a particle's radius may change during its life.
    bool radius_varies() const;
    // These four are the values that growth, spin and the curves act on: those drawn at birth, or else those that a
    // script has written.
    double birth_radius(const ParticleSeed& particle_seed) const;
    Vec3 birth_color(const ParticleSeed& particle_seed) const;
    double birth_opacity(const ParticleSeed& particle_seed) const;
    double birth_angle(const ParticleSeed& particle_seed) const;

    /// The emitter's shape where a particle was born.
    struct BirthSurface {
        Vec3 normal, uv;
        std::optional<std::uint32_t> face;
    };
    BirthSurface birth_surface(const ParticleSeed& particle_seed) const;

    double radius(const ParticleState& particle) const;
    Vec3 color(const ParticleState& particle) const;
    double opacity(const ParticleState& particle) const;
    /// Returns the particle's share of that, under `multiply`.
    double shown_opacity(const ParticleState& particle) const { return opacity(particle) / settings_.multiply; }
    double angle(const ParticleState& particle) const;

    /// Returns a particle's value of a custom attribute; a number is in every component. `stream` must be that
    /// attribute's own, from `stream_for`, so that adding one attribute changes no other.
    static Vec3 custom_value(const CustomAttribute& attribute, const RandomStream& stream,
                             const ParticleSeed& particle_seed);
    RandomStream stream_for(const CustomAttribute& attribute) const {
        return RandomStream(named_seed(static_cast<std::int64_t>(seed_), attribute.name));
    }

private:
    struct BlockSamples;

    template <class T>
    T sample(const BirthValue<T>& value, const ParticleSeed& particle_seed, RandomPurpose purpose) const {
        const UniformRange<T> range = value.at(particle_seed.birth);
        return range.is_random() ? sample_uniform(range, random_.uniform(particle_seed.key, purpose)) : range.low;
    }

    /// Returns a particle's value in the emitter's point cache, or null if there is no such cache or column.
    template <class T>
    const T* cached(AttributeSlot<T> Frame::*column, const ParticleSeed& particle_seed) const {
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
    const Lanes<double>* stored_column(ScriptVariable::Source source, const ParticleSeed& particle_seed) const {
        if (particle_seed.stored == nullptr) return nullptr;
        const std::optional<std::size_t> column = stored_.column_of(source);
        return column ? particle_seed.stored + *column : nullptr;
    }

    FillLattice make_lattice(double start) const;
    BirthSchedule make_schedule(const Clock& clock) const;
    std::uint64_t source_point_count() const;
    template <class T>
    Vec3 modulation(Curve<T> AttributeCurves::*curve, const ParticleState& particle) const;
    bool has_constant_emission() const;
    void sample_block(std::span<const std::uint64_t> keys, BlockSamples& samples) const;
    /// `samples` only saves time: the result is the same if it is null.
    InitialState initial_state(const ParticleSeed& particle_seed, const ParentState* parent,
                               const BlockSamples* samples, std::size_t lane) const;
    /// Makes a state relative to the parent of a child that is born at `time`.
    InitialState child_state(const ParentState& parent, InitialState own, double inherited, double time) const;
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
    StoredAttributes stored_{settings_};
    std::uint64_t seed_;
    RandomStream random_;
    Pose fixed_pose_;
    FillLattice lattice_;
    BirthSchedule schedule_;
    std::string count_advice_;
};

}  // namespace mote
