#pragma once

// Single scattering in particles and volumes, with the Henyey-Greenstein phase function and deep shadow maps. The
// radiance toward the camera is computed for each particle and voxel before any pixel, so that drawing costs the same
// under any number of lights.

#include "render/shadows/shadow_maps.hpp"

namespace mote {

/// Fills `sprites.illumination`.
void compute_sprite_inscatter(const RenderScene& scene, const ShadowMaps& shadows, SpriteSet& sprites);

/// Replaces the media's tints with the radiance that they send to the camera. It adds a medium for each light whose
/// falloff some voxels cannot resolve.
void compute_media_inscatter(RenderScene& scene, const ShadowMaps& shadows);

}  // namespace mote
