#pragma once

// The light that particles and volumes scatter once toward the camera. It is worked out before any
// pixel, so that drawing costs the same under any number of lights.

#include "render/shadows/shadow_maps.hpp"

namespace mote {

/// Fills `light`.
void compute_sprite_inscatter(const RenderScene& scene, const ShadowMaps& shadows, SpriteSet& sprites);

/// Turns the media's tints into the light that they send to the camera. It adds a medium for each lamp whose light some
/// voxels cannot resolve.
void compute_media_inscatter(RenderScene& scene, const ShadowMaps& shadows);

}  // namespace mote
