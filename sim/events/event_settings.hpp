#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/params/varying_codecs.hpp"
#include "sim/emitters/rate_integral.hpp"

namespace mote {

/// A reference to an emitter by its index in the scene, with the location of the reference for diagnostics.
struct EmitterRef {
    std::size_t index = 0;
    SourceLocation where;
};
MOTE_CODEC(EmitterRef, "emitter name");

/// A rule that spawns `count` children in the emitter `emit` each time its event occurs.
struct SpawnRule {
    EmitterRef emit;
    int count = 1;

    void declare(Fields& fields);
};

/// A spawn rule that fires `delay` after a particle's birth.
struct BirthRule : SpawnRule {
    Duration delay;

    void declare(Fields& fields);
};

/// A spawn rule that fires at each impact whose speed into the surface is at least `min_speed`, in m/s.
struct CollisionRule : SpawnRule {
    double min_speed = 0;

    void declare(Fields& fields);
};

/// A rule that spawns `rate` children a second along a particle's path.
struct TrailRule {
    EmitterRef emit;
    Animated<double> rate;
    BirthSpacing spacing;

    void declare(Fields& fields);
};

/// A list of settings that a scene may write as one map or as a list of maps.
template <class T>
struct OneOrMore : std::vector<T> {};

template <class T>
struct Codec<OneOrMore<T>> : Codec<T> {
    static OneOrMore<T> read(const Node& node, const ParseContext& context) {
        if (node.is_list()) return {Codec<std::vector<T>>::read(node, context)};
        return {std::vector{Codec<T>::read(node, context)}};
    }
    static std::string kind() { return "map, or list of maps"; }
    static std::string show(const OneOrMore<T>& /*value*/) { return ""; }
    static Schema schema(const Range& range) {
        return schema::any_of({Codec<T>::schema(range), Codec<std::vector<T>>::schema(range)});
    }
};

/// The rules by which an emitter's particles spawn children.
struct EventSettings {
    OneOrMore<BirthRule> on_birth;
    OneOrMore<SpawnRule> on_death;
    OneOrMore<CollisionRule> on_collision;
    OneOrMore<TrailRule> trail;
    std::vector<EmitterRef> scripted;  ///< The emitters that `each_step` and `whitewater` emit into.
    /// For each of those that has a `multiply`, the emitter of its copies and their number for each birth.
    std::map<std::size_t, SpawnRule> scripted_copies;
    bool is_silent = false;  ///< True if `emit` in a script does nothing.
    std::optional<int> max_generations;

    void declare(Fields& fields);
    /// Returns the emitter that each rule spawns children in.
    std::vector<EmitterRef> targets() const;
};

}  // namespace mote
