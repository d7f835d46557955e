#pragma once

#include <openvdb/points/PointDataGrid.h>

#include <array>
#include <bit>

namespace mote {

namespace points = openvdb::points;
using PointLeaf = points::PointDataTree::LeafNodeType;
using Descriptor = points::AttributeSet::Descriptor;

/// Only leaves list the attributes, so a grid without any has this metadata: a line of name, type
/// and width for each.
inline constexpr const char* empty_attributes_key = "attributes_without_points";

/// Presents an OpenVDB value type as `width` numbers of type `Part`.
template <class Value>
struct VdbValueTraits {
    using Part = std::conditional_t<std::is_floating_point_v<Value> || sizeof(Value) == 8, Value, std::int32_t>;
    static constexpr std::size_t width = 1;
    static Part get(const Value& value, std::size_t /*i*/) { return value; }
};

template <class Value>
    requires std::is_class_v<Value>
struct VdbValueTraits<Value> {
    using Part = typename Value::value_type;
    static constexpr std::size_t width = sizeof(Value) / sizeof(Part);
    static Part get(const Value& value, std::size_t i) { return std::bit_cast<std::array<Part, width>>(value)[i]; }
};

}  // namespace mote
