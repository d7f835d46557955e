#pragma once

#include <span>

#include "render/film/data_layers.hpp"
#include "render/stage.hpp"

namespace mote {

/// Integrates all the lit media together along each pixel's rays, and adds the tile's slabs. With
/// `is_alone`, nothing will come between them, and one a medium will do.
void march_media(const Stage& stage, const Tile& tile, bool is_alone, DeepTile& deep);

/// Marks where they have hidden half of what is behind.
void mark_media(const Stage& stage, const Tile& tile, DataLayers& layers);

/// Their colour and alpha up to a distance, for reflections. `jitter` runs from 0 to 1.
Float4 march_coarsely(std::span<const Medium> media, const Ray& ray, double distance, double jitter);

}  // namespace mote
