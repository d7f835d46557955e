#pragma once

#include "render/film/tile_bins.hpp"
#include "render/render_scene.hpp"

namespace mote {

/// A `TileBins::FindTileRanges` for a set's sprites. Returns the most passes that any of them in the picture wants.
int find_tile_ranges(const RenderScene& scene, const SpriteSet& set, std::size_t first,
                     std::span<TileBins::TileRange> tile_ranges);

}  // namespace mote
