#pragma once

#include "io/points/point_table.hpp"

namespace mote {

struct GeoValue;

/// Adds a list of attributes from JSON geometry, which may be null, to a table that has their count.
void add_geo_attributes(const GeoValue* list, std::size_t file_size, PointTable& table);

/// The types of attribute in classic bgeo.
enum class BgeoAttributeType : std::int32_t { real = 0, integer = 1, text = 4, vector = 5 };

/// Takes the frame, the frame rate and the emitters' names from a table of Houdini's detail attributes.
void apply_detail_attributes(const PointTable& details, PointTable& table);

}  // namespace mote
