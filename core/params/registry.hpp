#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/params/spelling.hpp"

namespace mote {

/// One value of a `type` key: a kind of force, shape, light, look or output. Each family lists
/// its types explicitly, in one function.
template <class Base>
struct Type {
    std::string_view name;
    std::string_view help;
    std::unique_ptr<Base> (*make)();
};

template <class Base, class Derived>
std::unique_ptr<Base> make_default() {
    return std::make_unique<Derived>();
}

/// The place among `names` of a map's `type`, or else of `fallback`, the name it has in the scene.
std::size_t read_type(const Node& node, const Reading& reading, std::span<const std::string_view> names,
                      std::string_view fallback);

/// Reads a map into the type that it names, and into the settings that all types share.
template <class Base, Settings... Shared>
std::unique_ptr<Base> read_typed(const std::vector<Type<Base>>& types, const Node& node, const Reading& reading,
                                 std::string_view fallback, Shared&... shared) {
    std::vector<std::string_view> names;
    names.reserve(types.size());
    for (const Type<Base>& type : types) names.push_back(type.name);
    std::unique_ptr<Base> made = types[read_type(node, reading, names, fallback)].make();

    Fields fields;
    fields.reserve("type");
    made->declare(fields);
    (shared.declare(fields), ...);
    fields.read(node, reading);
    return made;
}

}  // namespace mote
