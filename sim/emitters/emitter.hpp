#pragma once

#include <cstdint>
#include <string>

#include "core/random.hpp"
#include "sim/emitters/birth_schedule.hpp"
#include "sim/emitters/emitter_settings.hpp"
#include "sim/emitters/lattice.hpp"
#include "sim/events/litter.hpp"

namespace mote {

/// All that a particle's fixed attributes depend on. They are worked out from this whenever they
/// are needed, which costs less than carrying them through memory on every frame.
struct Origin {
    std::uint64_t key;  ///< Its place among its emitter's births; for a child, a hash of its parent's and its own.
    double birth;
};

/// A particle at some moment of its life.
struct Living {
    Origin origin;
    double age, speed;
};

/// Decides a particle's birth and its attributes, as pure functions of its Origin.
class Emitter {
public:
    struct Launch {
        Vec3 position, velocity;

        Launch from(const Parent& parent, double inherited) const {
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
    std::string_view count_setting() const;
    /// Replaces that advice, unless the new one is empty.
    void set_count_setting(std::string advice) { count_setting_ = std::move(advice); }
    /// The first of a litter's consecutive keys. Listed points and fills start from their first place.
    std::uint64_t first_child_key(std::uint64_t hash) const { return hash / 2 / place_count() * place_count(); }
    /// The key of a particle that is born again, at the same listed point or place in a fill.
    std::uint64_t respawn_key(std::uint64_t hash, std::uint64_t key) const {
        return first_child_key(hash) + key % place_count();
    }

    /// `parent` is null unless an event starts it.
    Launch launch(const Origin& origin, const Parent* parent) const { return launch(origin, parent, nullptr, 0); }
    /// The same bits for a block's particles, mostly in vectors.
    void launch_all(std::span<const std::uint64_t> keys, const Lanes<double>& births,
                    const Lanes<const Parent*>& parents, Motion& motion) const;
    /// When it dies, unless something kills it sooner.
    double death(const Origin& origin) const {
        return lesser(origin.birth + lifetime(origin), cull_time(origin.birth));
    }
    /// When it stops counting toward `max_particles`: one that respawns keeps its place until `kill_at`.
    double place_freed(double birth, double death) const { return settings_.timing.respawn ? cull_time(birth) : death; }
    /// Infinite if unlimited.
    double lifetime(const Origin& origin) const {
        if (!settings_.lifetime) return infinity;
        return draw(*settings_.lifetime, origin, Purpose::lifetime).seconds;
    }
    double mass(const Origin& origin) const {
        if (!settings_.matter) return draw(settings_.mass, origin, Purpose::mass);
        const double side = 2 * birth_radius(origin);
        return settings_.matter->density * side * side * side;
    }
    double restitution(const Origin& origin) const {
        return settings_.matter ? 0 : draw(settings_.restitution, origin, Purpose::restitution);
    }
    bool restitution_varies() const {
        return settings_.restitution.varies() || settings_.restitution.at(0).is_random();
    }
    /// Only if the emitter has one.
    Vec3 final_velocity(const Origin& origin) const;
    /// Numbers for the way that a rough surface scatters one of its bounces.
    Dice scatter_dice(const Origin& origin, std::uint32_t impact) const {
        return random_.uniform(origin.key, Purpose::roughness, impact);
    }

    /// Those that are the same for all its particles, all their lives.
    AttributeSet shared_attributes() const;
    /// Whether a particle's radius may change during its life.
    bool radius_varies() const;
    double radius(const Living& particle) const;
    Vec3 color(const Living& particle) const;
    double opacity(const Living& particle) const;
    double angle(const Living& particle) const;

private:
    struct Draws;

    template <class T>
    T draw(const BirthValue<T>& value, const Origin& origin, Purpose purpose) const {
        const Uniform<T> range = value.at(origin.birth);
        return range.is_random() ? pick(range, random_.uniform(origin.key, purpose)) : range.low;
    }

    /// What the emitter's point cache holds for a particle, if it has that column.
    template <class T>
    const T* cached(Buffer<T> Frame::*column, const Origin& origin) const {
        const Frame* const cache = settings_.shape->cache();
        return cache != nullptr && !(cache->*column).empty() ? &(cache->*column)[origin.key % cache->count] : nullptr;
    }
    double cull_time(double birth) const {
        const std::optional<Moment>& kill_at = settings_.timing.kill_at;
        if (kill_at && birth <= kill_at->seconds + time_tolerance) return kill_at->seconds;
        return infinity;
    }
    Vec3 birth_velocity(const Origin& origin) const;
    double birth_radius(const Origin& origin) const;
    Vec3 birth_color(const Origin& origin) const;

    Lattice make_lattice(double start) const;
    BirthSchedule make_schedule(const Clock& clock) const;
    std::uint64_t place_count() const;
    template <class T>
    Vec3 modulation(Curve<T> Modulation::*curve, const Living& particle) const;
    bool launches_steadily() const;
    void draw_together(std::span<const std::uint64_t> keys, Draws& draws) const;
    /// The result is the same without `draws`.
    Launch launch(const Origin& origin, const Parent* parent, const Draws* draws, std::size_t lane) const;
    ShapePoint place(const Origin& origin, const Vec3& scale, const Draws* draws, std::size_t lane) const;
    Vec3 heading(const Origin& origin, const Pose& pose, const ShapePoint& point, const Parent* parent,
                 const Draws* draws, std::size_t lane) const;
    double spread_at(double time) const {
        return lesser(180.0, settings_.spread.at(time) + settings_.shape->cone_angle());
    }

    std::size_t index_;
    std::string name_;
    EmitterSettings settings_;
    std::uint64_t seed_;
    RandomStream random_;
    Pose fixed_pose_;
    Lattice lattice_;
    BirthSchedule schedule_;
    std::string count_setting_;
};

}  // namespace mote
