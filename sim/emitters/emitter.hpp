#pragma once

#include <cstdint>
#include <string>

#include "core/random.hpp"
#include "sim/emitters/birth_schedule.hpp"
#include "sim/emitters/emitter_settings.hpp"
#include "sim/emitters/lattice.hpp"

namespace mote {

/// All that a particle's fixed attributes depend on. They are worked out from this whenever they
/// are needed, which costs less than carrying them through memory on every frame.
struct Origin {
    std::uint64_t key;  ///< The particle's place among its emitter's births.
    double birth;
};

/// Decides everything about a particle at birth, as a pure function of its Origin.
class Emitter {
public:
    struct Launch {
        Vec3 position, velocity;
    };

    Emitter(std::string name, EmitterSettings settings, std::int64_t seed, const Clock& clock);

    const std::string& name() const { return name_; }
    std::uint64_t seed() const { return seed_; }
    const BirthSchedule& schedule() const { return schedule_; }
    /// The setting to change for fewer particles.
    std::string_view count_setting() const;

    Launch launch(const Origin& origin) const;
    /// Infinite if unlimited.
    double lifetime(const Origin& origin) const {
        if (!settings_.lifetime) return infinity;
        return draw(*settings_.lifetime, origin, Purpose::lifetime).seconds;
    }
    double radius(const Origin& origin) const { return draw(radius_, origin, Purpose::radius); }
    double mass(const Origin& origin) const { return draw(settings_.mass, origin, Purpose::mass); }
    Vec3 color(const Origin& origin) const { return draw(settings_.color, origin, Purpose::color).rgb; }
    double opacity(const Origin& origin) const { return draw(settings_.opacity, origin, Purpose::opacity); }

private:
    template <class T>
    T draw(const BirthValue<T>& value, const Origin& origin, Purpose purpose) const {
        const Uniform<T> range = value.at(origin.birth);
        return range.is_random() ? pick(range, random_.uniform(origin.key, purpose)) : range.low;
    }

    Lattice make_lattice(double start) const;
    BirthSchedule make_schedule(double start) const;
    ShapePoint place(const Origin& origin, const Vec3& scale) const;
    Vec3 heading(const Origin& origin, const Pose& pose, const ShapePoint& point) const;

    std::string name_;
    EmitterSettings settings_;
    std::uint64_t seed_;
    RandomStream random_;
    BirthValue<double> radius_;
    Pose fixed_pose_;
    Lattice lattice_;
    BirthSchedule schedule_;
};

}  // namespace mote
