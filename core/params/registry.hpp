#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/params/codec.hpp"

namespace mote {

/// The name, help and factory for one value of a `type` key: a kind of force, shape, light, look or output. Each family
/// lists its types explicitly, in one function.
template <class Base>
struct TypeEntry {
    std::string_view name;
    std::string_view help;
    std::unique_ptr<Base> (*make)();
};

template <class Base, class Derived>
std::unique_ptr<Base> make_default() {
    return std::make_unique<Derived>();
}

template <class Base>
std::vector<std::string_view> names_of_types(const std::vector<TypeEntry<Base>>& types) {
    std::vector<std::string_view> names;
    names.reserve(types.size());
    for (const TypeEntry<Base>& type : types) names.push_back(type.name);
    return names;
}

/// Returns the index in `names` of a map's `type`, or else of `fallback`, the map's name in the scene.
std::size_t read_type(const Node& node, const ParseContext& context, std::span<const std::string_view> names,
                      std::string_view fallback);

/// Reads a map into the type that it names, and into the settings that all types share.
template <class Base, Settings... Shared>
std::unique_ptr<Base> read_typed(const std::vector<TypeEntry<Base>>& types, const Node& node,
                                 const ParseContext& context, std::string_view fallback, Shared&... shared) {
    std::unique_ptr<Base> made = types[read_type(node, context, names_of_types(types), fallback)].make();

    Fields fields;
    fields.reserve("type");
    made->declare(fields);
    (shared.declare(fields), ...);
    fields.read(node, context);
    return made;
}

/// Returns the schema of each type's settings, including those that all types share.
template <Settings... Shared, class Base>
schema::Keys schemas_of_types(const std::vector<TypeEntry<Base>>& types) {
    schema::Keys schemas;
    for (const TypeEntry<Base>& type : types) {
        schema::Keys keys = schemas_of(*type.make(), Shared()...);
        keys.emplace_back("type", schema::text());
        schemas.emplace_back(type.name, schema::described(schema::map(keys), type.help));
    }
    return schemas;
}

/// Returns a schema that accepts a type's name alone, or a map with a `type`.
template <class Base>
Schema short_or_typed_schema(const std::vector<TypeEntry<Base>>& types) {
    return schema::any_of({schema::word(names_of_types(types)), schema::typed(schemas_of_types(types))});
}

}  // namespace mote
