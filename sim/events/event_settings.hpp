#pragma once

#include <optional>
#include <vector>

#include "core/params/varying_codecs.hpp"

namespace mote {

/// An emitter, by its place in the scene.
struct EmitterRef {
    std::size_t index = 0;
    SourceLocation where;
};
MOTE_CODEC(EmitterRef, "emitter name");

struct SpawnRule {
    EmitterRef emit;
    int count = 1;

    void declare(Fields& fields);
};

struct BirthRule : SpawnRule {
    Duration delay;

    void declare(Fields& fields);
};

struct CollisionRule : SpawnRule {
    double min_speed = 0;

    void declare(Fields& fields);
};

struct TrailRule {
    EmitterRef emit;
    Animated<double> rate;

    void declare(Fields& fields);
};

/// One map, or a list of them.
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

/// When an emitter's particles start children.
struct EventSettings {
    OneOrMore<BirthRule> on_birth;
    OneOrMore<SpawnRule> on_death;
    OneOrMore<CollisionRule> on_collision;
    OneOrMore<TrailRule> trail;
    std::optional<int> max_generations;

    void declare(Fields& fields);
    /// The emitters that they start.
    std::vector<EmitterRef> targets() const;
};

}  // namespace mote
