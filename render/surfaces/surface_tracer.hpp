#pragma once

#include "render/film/aov_writer.hpp"
#include "render/render_scene.hpp"
#include "render/shadows/shadow_maps.hpp"

namespace mote {

/// Finds and shades the nearest prop of each sample, and adds them to the tile's solids.
void trace_surfaces(const RenderScene& scene, const ShadowMaps& shadows, const Tile& tile, DeepTile& deep);

void write_surface_aovs(const RenderScene& scene, const Tile& tile, AovWriter& layers);

}  // namespace mote
