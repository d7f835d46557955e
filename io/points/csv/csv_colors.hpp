#pragma once

// Text has no types, so the names and the values of its columns must tell how its colours are meant.

#include <span>

#include "io/points/point_table.hpp"

namespace mote {

/// Makes the colours of a scanner's export linear: `R G B` in 8 or 16 bits, and `Rf Gf Bf` from 0 to 1. mote's own
/// `red green blue` are linear already. `header` has the columns' names as the file spells them.
void decode_csv_colors(std::span<const std::string> header, PointTable& table);

/// Renames three unnamed columns that were read as colours to normals, if they are not all integers and every row has
/// length 1.
void take_unit_colors_as_normals(PointTable& table);

}  // namespace mote
