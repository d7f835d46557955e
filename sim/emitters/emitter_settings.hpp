#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "core/geometry/transform.hpp"
#include "core/params/varying_codecs.hpp"
#include "core/script/script.hpp"
#include "core/shapes/shape.hpp"
#include "sim/emitters/ageing_settings.hpp"
#include "sim/emitters/custom_attributes.hpp"
#include "sim/emitters/emitter_timing.hpp"
#include "sim/emitters/orientation.hpp"
#include "sim/events/event_settings.hpp"
#include "sim/mpm/materials/mpm_material.hpp"
#include "sim/sph/liquid_settings.hpp"
#include "sim/springs/spring_settings.hpp"

namespace mote {

/// The memory budget of one particle: its state, the gaps that deaths leave in blocks, and its row in a frame.
inline constexpr double bytes_per_particle = 165;

/// Whether particles stay in world space or move with their emitter's transform.
enum class Space { world, local };

constexpr auto choice_names(Space /*tag*/) { return std::to_array<std::string_view>({"world", "local"}); }

/// The named directions of emission: away from the shape's centre, along a normal, or uniformly random.
enum class DirectionMode { outward, normal, random };

constexpr auto choice_names(DirectionMode /*tag*/) {
    return std::to_array<std::string_view>({"outward", "normal", "random"});
}

/// An emitter's `direction`: a DirectionMode if `heading` is set, and otherwise a vector.
struct EmitDirection {
    std::optional<DirectionMode> heading;
    Animated<Direction> vector = Direction{{0, 1, 0}};
};
MOTE_CODEC(EmitDirection, "[x, y, z], animated; or outward, normal or random");

/// An emitter's `fill`: a regular lattice of particles inside its shape.
struct FillSettings {
    double spacing = 0;
    double jitter = 0;

    void declare(Fields& fields);
};

/// All that a scene says about one emitter. `declare` documents each setting.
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
    bool gives_inherit_velocity = false;  ///< True if the scene writes it, since whitewater has another default.
    Space space = Space::world;

    std::optional<BirthValue<Duration>> lifetime;
    std::optional<BirthValue<double>> radius;
    BirthValue<double> mass = UniformRange<double>::exactly(1);
    std::optional<BirthValue<Color>> color;
    BirthValue<double> opacity = UniformRange<double>::exactly(1);
    BirthValue<double> restitution = UniformRange<double>::exactly(1);
    /// If set, in kg/m³, a particle's mass is that of a cube as wide as it is, in place of `mass`.
    std::optional<double> density;
    CustomAttributes attributes;
    Script at_birth, each_step, release;
    int multiply = 1;
    std::optional<std::size_t> original;  ///< For the copies that `multiply` adds, the emitter that they are copies of.
    OrientationSettings orientation;
    /// Attributes that the simulation keeps for itself. They start at 0, and are in no output.
    std::vector<ScriptVariable> hidden_attributes;
    /// For each emitter whose `at_birth` reads its parent, the attributes that this one's events must hand down.
    std::map<std::size_t, std::vector<ScriptVariable>> handed_down;
    AgeingSettings ageing;
    EventSettings events;

    std::optional<SpringSettings> springs;
    MpmMaterialPtr matter;
    std::optional<LiquidSettings> liquid;
    std::optional<WhitewaterSettings> whitewater;
    /// The `position` as children take it: an offset from their parent, which turns with the effect but does not move.
    PlacedVector child_offset;
    double effect_scale = 1;  ///< The scale of the emitter's effect.
    double cache_scale = 1;   ///< The scale of the effect that names the shape's cache, for its velocities and radii.

    void declare(Fields& fields);
    bool has_own_births() const { return timing.rate || timing.burst || fill || shape->is_point_list(); }
    /// True for matter and for a liquid, whose particles each stand for a cube of it.
    bool is_continuum() const { return matter || liquid; }
    bool is_water() const { return liquid || (matter && matter->is_liquid()); }
    /// True if its particles act on one another.
    bool is_coupled() const { return springs || is_continuum(); }
    double longest_lifetime() const;
    /// Returns the smallest and the largest radius that any particle can be born with.
    UniformRange<double> birth_radii() const;
    /// Returns the memory of one particle, as a multiple of `bytes_per_particle`.
    double memory_weight() const;
    double default_radius() const { return fill ? fill->spacing / 2 : 0.01 * effect_scale; }
    /// Returns null unless the emitter has springs and emits each point of a line, a grid or a mesh at its start.
    std::shared_ptr<const ClothTopology> topology() const;
    bool is_cloth() const { return topology() && !topology()->mesh.triangles.empty(); }
    bool is_from_surface() const {
        return emit_from ? emit_from == EmitFrom::surface : shape->emits_from_surface() && !fill;
    }
};

}  // namespace mote
