#pragma once

#include <cstdint>
#include <optional>

#include "core/geometry/transform.hpp"
#include "core/params/varying_codecs.hpp"
#include "core/shapes/shape.hpp"
#include "sim/emitters/ageing_settings.hpp"
#include "sim/emitters/emitter_timing.hpp"
#include "sim/events/event_settings.hpp"
#include "sim/mpm/materials/mpm_material.hpp"
#include "sim/springs/spring_settings.hpp"

namespace mote {

/// A particle's state, the gaps that deaths leave, and its row in a frame.
inline constexpr double bytes_per_particle = 165;

enum class Space { world, local };

constexpr auto choice_names(Space /*tag*/) { return std::to_array<std::string_view>({"world", "local"}); }

enum class EmitFrom { volume, surface };

constexpr auto choice_names(EmitFrom /*tag*/) { return std::to_array<std::string_view>({"volume", "surface"}); }

enum class DirectionMode { outward, normal, random };

constexpr auto choice_names(DirectionMode /*tag*/) {
    return std::to_array<std::string_view>({"outward", "normal", "random"});
}

/// An emitter's `direction`: a word, or else a vector.
struct EmitDirection {
    std::optional<DirectionMode> heading;
    Animated<Direction> vector = Direction{{0, 1, 0}};
};
MOTE_CODEC(EmitDirection, "[x, y, z], animated; or outward, normal or random");

struct FillSettings {
    double spacing = 0;
    double jitter = 0;

    void declare(Fields& fields);
};

struct EmitterSettings {
    ShapePtr shape = point_type().make();
    Transform transform;

    EmitterTiming timing;
    std::optional<FillSettings> fill;

    std::optional<EmitFrom> emit_from;
    std::optional<BirthValue<Vec3>> velocity;
    BirthValue<double> speed;
    EmitDirection direction;
    Animated<double> spread;
    BirthValue<double> inherit_velocity;
    Space space = Space::world;

    std::optional<BirthValue<Duration>> lifetime;
    std::optional<BirthValue<double>> radius;
    BirthValue<double> mass = UniformRange<double>::exactly(1);
    std::optional<BirthValue<Color>> color;
    BirthValue<double> opacity = UniformRange<double>::exactly(1);
    BirthValue<double> restitution = UniformRange<double>::exactly(1);
    AgeingSettings ageing;
    EventSettings events;

    std::optional<SpringSettings> springs;
    MpmMaterialPtr matter;

    void declare(Fields& fields);
    bool has_own_births() const { return timing.rate || timing.burst || fill || shape->is_point_list(); }
    double longest_lifetime() const;
    /// The least and the most, over all births.
    UniformRange<double> birth_radii() const;
    /// The memory of one of its particles, as a multiple of `bytes_per_particle`.
    double memory_weight() const { return matter ? 1.8 : 1; }
    double default_radius() const { return fill ? fill->spacing / 2 : 0.01; }
    /// Null unless it has springs, and emits each point of a line, a grid or a mesh at its start.
    std::shared_ptr<const ClothTopology> topology() const;
    bool is_cloth() const { return topology() && !topology()->mesh.triangles.empty(); }
    bool is_from_surface() const {
        return emit_from ? emit_from == EmitFrom::surface : shape->emits_from_surface() && !fill;
    }
};

}  // namespace mote
