#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/params/varying_codecs.hpp"
#include "sim/emitters/ageing_settings.hpp"

namespace mote {

/// A number or a vector that a scene adds to an emitter's particles. Each particle draws its value at birth.
struct CustomAttribute {
    std::string name;
    std::variant<BirthValue<double>, BirthValue<Vec3>> value;
    SourceLocation where;

    std::size_t width() const { return value.index() == 0 ? 1 : 3; }
};

/// An emitter's `attributes`, sorted by name.
struct CustomAttributes {
    std::vector<CustomAttribute> list;

    /// Returns null if there is none of that name.
    const CustomAttribute* find(std::string_view name) const;
};
MOTE_CODEC(CustomAttributes, "map from names to numbers or [x, y, z], random, animated");

}  // namespace mote
