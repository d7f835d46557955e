#pragma once

// The light that particles and volumes scatter once toward the camera. It is worked out before any
// pixel, so that drawing costs the same under any number of lights.

#include "render/shadows/shadows.hpp"

namespace mote {

/// Fills `light`.
void light_sprites(const Stage& stage, const Shadows& shadows, SpriteSet& sprites);

/// Turns the media's tints into the light that they send to the camera. It adds a medium for each lamp whose light some
/// voxels cannot resolve.
void light_media(Stage& stage, const Shadows& shadows);

}  // namespace mote
