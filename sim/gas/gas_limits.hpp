#pragma once

#include "core/error.hpp"
#include "core/runtime/memory.hpp"
#include "sim/gas/tiles/tile_grid.hpp"

namespace mote {

/// The solver's fields take 64 bytes a voxel, and its coarse levels, walls and sources a few more.
inline constexpr double bytes_per_tile = 72.0 * tile_cells;

/// Throws Error if that many tiles would not fit in memory.
inline void require_room_for(double tiles) {
    if (tiles * bytes_per_tile > memory_limit())
        throw Error("it would have {:.3g} voxels, whose {} exceed {}; raise its 'voxel_size'", tiles * tile_cells,
                    describe_bytes(tiles * bytes_per_tile), describe_memory_limit());
}

}  // namespace mote
