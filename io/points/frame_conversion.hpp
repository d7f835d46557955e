#pragma once

#include "core/particles/frame.hpp"
#include "io/points/point_table.hpp"

namespace mote {

/// A view of a frame that has all of `attributes`.
PointTable table_of(const Frame& frame, AttributeSet attributes);

/// Those of `attributes` that the table has, in the table's order. Radii and colours below 0 become
/// 0, and opacities are held to 0 to 1. Throws Error if one of them is not finite.
Frame frame_of(const PointTable& table, AttributeSet attributes);

}  // namespace mote
