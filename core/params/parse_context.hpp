#pragma once

#include <exception>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/animation/clock.hpp"
#include "core/math/portable_math.hpp"
#include "core/params/asset_resolver.hpp"
#include "core/params/diagnostics.hpp"
#include "core/params/effect_scope.hpp"
#include "core/params/units.hpp"

namespace mote {

struct ClothTopology;

/// The cloth topology of each emitter, or null for one that is not cloth.
using ClothTopologies = std::vector<std::shared_ptr<const ClothTopology>>;

/// The numbers that a setting accepts; for a vector or a colour, each component.
struct Range {
    double low = -largest_float;
    double high = largest_float;
    bool excludes_low = false;

    bool contains(double value) const { return (excludes_low ? value > low : value >= low) && value <= high; }
    /// Describes the range, such as "above 0" or "from 0 to 1"; the text is empty for any number.
    std::string describe() const;
};

inline constexpr Range any_number;
inline constexpr Range non_negative{.low = 0};
inline constexpr Range positive{.low = 0, .excludes_low = true};
inline constexpr Range zero_to_one{.low = 0, .high = 1};

/// An entry of a section, by its name in the shot and the prefix of the effect that it belongs to.
struct ScenePart {
    std::string name, prefix;
};

/// The scene-wide state that parsing a setting may need.
struct SceneContext {
    Diagnostics& diagnostics;
    Clock clock{};
    std::vector<std::string> emitter_names{};
    std::vector<std::string> emitter_prefixes{};  ///< For each emitter, the prefix of the effect that it belongs to.
    std::vector<std::string> collider_names{};
    std::vector<ScenePart> gases{}, forces{};
    std::vector<ScenePart> obstacles{};       ///< The planes, and then the colliders.
    std::vector<ScenePart> omitted_planes{};  ///< The planes of effects, which the shot leaves out.
    ClothTopologies topologies{};             ///< One for each emitter whose files have been loaded.
    std::vector<InputFile> named_files{};     ///< The input files named so far.

    const Clock& clock_of(const Node& node) const { return node.scope ? node.scope->clock : clock; }
};

/// Thrown to abandon a value whose error is already in the diagnostics. Its neighbours are still read.
struct ParseAborted : std::exception {};

/// The name, the valid range and the unit of the setting being parsed, with access to the scene.
struct ParseContext {
    SceneContext& scene;
    std::string owner{};  ///< Such as "emitter 'sparks'"; empty at the top of the scene.
    std::string key{};    ///< Such as "fill.spacing"; empty for the owner itself.
    Range range{};
    Unit unit{};

    ParseContext child(std::string_view name, const Range& child_range) const;
    ParseContext with_range(const Range& other) const { return {scene, owner, key, other, unit}; }
    ParseContext with_unit(const Unit& other) const { return {scene, owner, key, range, other}; }

    /// Names the setting for messages, such as "'fill.spacing' in emitter 'sparks'".
    std::string subject() const;

    /// Reports "<subject> <message>" and throws ParseAborted.
    [[noreturn]] void fail(const SourceLocation& where, std::string_view message) const;
    /// Fails with "must be <expected>, not <the node>".
    [[noreturn]] void fail_expecting(const Node& node, std::string_view expected) const;
};

/// Runs `read`, and returns false if it threw ParseAborted.
bool try_parse(const std::function<void()>& read);

}  // namespace mote
