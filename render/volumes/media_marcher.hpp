#pragma once

#include <span>

#include "render/film/aov_writer.hpp"
#include "render/render_scene.hpp"

namespace mote {

/// Integrates all the lit media together along each pixel's rays, and adds the tile's slabs. With
/// `has_only_media`, nothing will come between them, and one a medium will do.
void march_media(const RenderScene& scene, const Tile& tile, bool has_only_media, DeepTile& deep);

/// Marks where they have hidden half of what is behind.
void write_media_aovs(const RenderScene& scene, const Tile& tile, AovWriter& layers);

/// Their colour and alpha up to a distance, for reflections. `jitter` runs from 0 to 1.
Float4 march_secondary_ray(std::span<const Medium> media, const Ray& ray, double distance, double jitter);

}  // namespace mote
