#pragma once

#include "render/film/tile_bins.hpp"
#include "render/render_scene.hpp"

namespace mote {

/// Implements `TileBins::FindTileRanges` for a set's sprites. Returns the most blur passes that a visible one wants.
int find_tile_ranges(const RenderScene& scene, const SpriteSet& set, std::size_t first,
                     std::span<TileBins::TileRange> tile_ranges);

}  // namespace mote
