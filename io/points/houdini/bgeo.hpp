#pragma once

#include "io/points/point_table.hpp"

namespace mote {

/// The types of attribute in classic bgeo.
enum class BgeoAttributeType : std::int32_t { real = 0, integer = 1, text = 4, vector = 5 };

/// Takes the frame, the frame rate and the emitters' names from a table of Houdini's detail attributes.
void apply_detail_attributes(const PointTable& details, PointTable& table);

}  // namespace mote
