#pragma once

#include "core/particles/frame.hpp"
#include "io/points/point_table.hpp"

namespace mote {

/// Returns a table that views the frame's columns. The frame must have all of `attributes`.
PointTable table_of(const Frame& frame, AttributeSet attributes);

/// Returns a frame with those of `attributes` that the table has, in the table's row order. Radii and colours below 0
/// become 0, and opacities are clamped to [0, 1]. Throws Error if a value is not finite.
Frame frame_of(const PointTable& table, AttributeSet attributes);

/// Gives a frame those of the standard `attributes` that it lacks, with their defaults.
void add_default_columns(Frame& frame, AttributeSet attributes);

}  // namespace mote
