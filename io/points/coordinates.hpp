#pragma once

#include "io/points/point_table.hpp"

namespace mote {

/// Brings the positions, velocities, radii and normals of a table that has other `coordinates` into mote's own: metres,
/// right-handed, with Y up.
PointTable to_scene_coordinates(PointTable table);

}  // namespace mote
