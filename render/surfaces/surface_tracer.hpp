#pragma once

#include "render/film/aov_writer.hpp"
#include "render/render_scene.hpp"
#include "render/shadows/shadow_maps.hpp"

namespace mote {

/// Traces and shades the tile's camera rays against the instances, and adds the results to `deep` as surface samples.
void trace_surfaces(const RenderScene& scene, const ShadowMaps& shadows, const Tile& tile, DeepTile& deep);

void write_surface_aovs(const RenderScene& scene, const Tile& tile, AovWriter& layers);

}  // namespace mote
