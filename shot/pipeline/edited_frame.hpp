#pragma once

#include "shot/scene/scene.hpp"

namespace mote {

/// Throws SceneError if the scripts use what the scene's own particles lack. A cache may have more, so this is not for
/// replays.
void check_particle_edit(const ParticleEdit& edit, const World& world, const EmitterSet& emitters);

/// Returns the particles of `emitters` that `where` picks, as `edit` leaves them. The frame needs all its attributes.
Frame edited_frame(const Frame& frame, const ParticleEdit& edit, const World& world, const EmitterSet& emitters = {});

/// Renders a frame of the shot with `setup`, which is the scene's own or a variation of it. Each look draws its own
/// variant of its particles.
Image render_with_edits(const Frame& frame, const Scene& scene, RenderSetup setup, const AovSet& layers,
                        const PaintTextures& paint_textures, const ProgressHandler& progress);

}  // namespace mote
