#pragma once

#include "render/film/data_layers.hpp"
#include "render/shadows/shadows.hpp"
#include "render/stage.hpp"

namespace mote {

/// Finds and shades the nearest prop of each sample, and adds them to the tile's solids.
void trace_props(const Stage& stage, const Shadows& shadows, const Tile& tile, DeepTile& deep);

void mark_props(const Stage& stage, const Tile& tile, DataLayers& layers);

}  // namespace mote
