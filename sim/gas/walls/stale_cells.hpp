#pragma once

#include "sim/gas/walls/gas_geometry.hpp"

namespace mote {

/// Gives the cells that an obstacle has uncovered or passed over the values of the air that they now belong to. Layer
/// by layer, each takes the mean of the valid cells that it shares an open face with. Empty fields are skipped.
void refill_stale_cells(const GasGeometry& geometry, std::vector<CellMask> stale, std::span<TileField* const> fields);

}  // namespace mote
