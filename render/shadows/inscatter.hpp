#pragma once

// The light that particles and volumes scatter once toward the camera. It is worked out before any
// pixel, so that drawing costs the same under any number of lights.

#include "render/shadows/shadows.hpp"

namespace mote {

/// Fills `light`.
void light_sprites(const Stage& stage, const Shadows& shadows, SpriteSet& sprites);

/// Turns its tints into the light that it scatters and emits.
void light_medium(const Stage& stage, const Shadows& shadows, Medium& medium);

}  // namespace mote
