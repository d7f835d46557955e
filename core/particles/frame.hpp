#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "core/animation/clock.hpp"
#include "core/math/vec3.hpp"
#include "core/runtime/buffer.hpp"

namespace mote {

/// A per-particle column of a Frame.
enum class Attribute {
    position,
    velocity,
    radius,
    color,
    opacity,
    id,
    emitter,
    age,
    life,
    mass,
    angle,
    cloth_vertex,
    cloth_torn
};

constexpr auto choice_names(Attribute /*tag*/) {
    return std::to_array<std::string_view>({"position", "velocity", "radius", "color", "opacity", "id", "emitter",
                                            "age", "life", "mass", "angle", "cloth_vertex", "cloth_torn"});
}

class AttributeSet {
public:
    constexpr AttributeSet(std::initializer_list<Attribute> attributes = {}) {
        for (const Attribute attribute : attributes) add(attribute);
    }
    /// Returns every attribute except those of cloth.
    static constexpr AttributeSet all() {
        AttributeSet set;
        set.bits_ = bit(Attribute::cloth_vertex) - 1;
        return set;
    }

    constexpr void add(Attribute attribute) { bits_ |= bit(attribute); }
    constexpr void add(AttributeSet other) { bits_ |= other.bits_; }
    constexpr bool has(Attribute attribute) const { return (bits_ & bit(attribute)) != 0; }

private:
    static constexpr unsigned bit(Attribute attribute) { return 1U << static_cast<unsigned>(attribute); }
    unsigned bits_ = 0;
};

/// The emitters that something applies to, by their index in the scene.
struct EmitterSet {
    std::vector<bool> chosen;  ///< Empty means all.

    bool is_all() const { return chosen.empty(); }
    bool has(std::size_t emitter) const { return is_all() || (emitter < chosen.size() && chosen[emitter]); }
    friend bool operator==(const EmitterSet&, const EmitterSet&) = default;
};

/// The `life` of a particle that never dies.
inline constexpr float unlimited_life = 1e9F;

/// The living particles at one frame, in id order: exactly what a cache holds. A column that
/// nothing asked for is empty.
struct Frame {
    int number = 0;
    double time = 0;
    FrameRate fps;
    std::vector<std::string> emitter_names;

    std::size_t count = 0;
    Buffer<Vec3f> position, velocity, color;
    Buffer<float> radius, opacity, age, life, mass, angle;
    Buffer<std::int32_t> id, emitter;
    /// A particle's vertex in its emitter's ClothTopology, or −1; and the mask of that vertex's torn triangles.
    Buffer<std::int32_t> cloth_vertex, cloth_torn;

    /// Needs the `emitter` column unless the set is all.
    bool is_from(const EmitterSet& emitters, std::size_t particle) const {
        return emitters.is_all() || emitters.has(static_cast<std::size_t>(emitter[particle]));
    }

    /// Calls `visit(attribute, column)` for each column, in the order of Attribute.
    template <class Self, class Visit>
    static void for_each_column(Self& frame, Visit visit) {
        visit(Attribute::position, frame.position);
        visit(Attribute::velocity, frame.velocity);
        visit(Attribute::radius, frame.radius);
        visit(Attribute::color, frame.color);
        visit(Attribute::opacity, frame.opacity);
        visit(Attribute::id, frame.id);
        visit(Attribute::emitter, frame.emitter);
        visit(Attribute::age, frame.age);
        visit(Attribute::life, frame.life);
        visit(Attribute::mass, frame.mass);
        visit(Attribute::angle, frame.angle);
        visit(Attribute::cloth_vertex, frame.cloth_vertex);
        visit(Attribute::cloth_torn, frame.cloth_torn);
    }
};

}  // namespace mote
