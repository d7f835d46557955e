#pragma once

#include "render/film/tile_bins.hpp"
#include "render/stage.hpp"

namespace mote {

/// A `TileBins::FindCovers` for a set's sprites. Returns the most passes that any of them in the picture wants.
int find_covers(const Stage& stage, const SpriteSet& set, std::size_t first, std::span<TileBins::Cover> covers);

}  // namespace mote
