#pragma once

#include <cstdint>
#include <optional>

#include "core/geometry/transform.hpp"
#include "core/params/varying.hpp"
#include "core/shapes/shape.hpp"

namespace mote {

/// A particle's state, the gaps that deaths leave, and its row in a frame.
inline constexpr double bytes_per_particle = 160;

/// Drawn for each particle, from the range that holds at its birth.
template <class T>
using BirthValue = Animated<Uniform<T>>;

enum class EmitFrom { volume, surface };

constexpr auto choice_names(EmitFrom /*tag*/) { return std::to_array<std::string_view>({"volume", "surface"}); }

enum class Heading { outward, normal, random };

constexpr auto choice_names(Heading /*tag*/) {
    return std::to_array<std::string_view>({"outward", "normal", "random"});
}

/// An emitter's `direction`: a word, or else a vector.
struct Aim {
    std::optional<Heading> heading;
    Animated<Direction> vector = Direction{{0, 1, 0}};
};
MOTE_SPELLING(Aim, "[x, y, z], animated; or outward, normal or random");

struct Fill {
    double spacing = 0;
    double jitter = 0;

    void declare(Fields& fields);
};

struct EmitterSettings {
    ShapePtr shape = point_type().make();
    Transform transform;

    std::optional<Animated<double>> rate;
    std::optional<std::int64_t> burst;
    std::optional<Fill> fill;
    std::optional<Moment> start;
    std::optional<Duration> duration;

    EmitFrom emit_from = EmitFrom::volume;
    BirthValue<Vec3> velocity;
    BirthValue<double> speed;
    Aim direction;
    Animated<double> spread;

    std::optional<BirthValue<Duration>> lifetime;
    std::optional<BirthValue<double>> radius;
    BirthValue<double> mass = Uniform<double>::exactly(1);
    BirthValue<Color> color = Uniform<Color>::exactly(Color::grey(1));
    BirthValue<double> opacity = Uniform<double>::exactly(1);

    void declare(Fields& fields);
    double start_time(const Clock& clock) const { return start ? start->seconds : -clock.preroll; }
};

}  // namespace mote
