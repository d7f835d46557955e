#pragma once

#include "io/points/point_table.hpp"

namespace mote {

// Each parser returns a table with mote's attribute names, which may view `bytes`. Their Errors name no file.

PointTable parse_ply_points(std::string_view bytes);
PointTable parse_classic_bgeo(std::string_view bytes);
/// Parses Houdini's JSON geometry, as text or binary.
PointTable parse_houdini_json(std::string_view bytes);
PointTable parse_prt1(std::string_view bytes);
PointTable parse_prt2(std::string_view bytes);
PointTable parse_csv(std::string_view bytes);
/// Parses rows of numbers without a header line, as in a scanner's .xyz, .pts or .asc.
PointTable parse_scan(std::string_view bytes);
/// Whether some line of this start of a file names columns for a position.
bool has_csv_header(std::string_view start);

/// Undoes gzip, or the Blosc of a .bgeo.sc. Any other bytes are returned as they are.
SharedBytes unpacked(const SharedBytes& bytes);

/// Parses any of the formats above except a scan, identified by content, compressed or not. The table always has a
/// position column, and keeps the bytes alive.
PointTable parse_points(const SharedBytes& bytes);

}  // namespace mote
