#pragma once

#include "sim/colliders/collider.hpp"
#include "sim/events/spawn_event.hpp"
#include "sim/particles/particle_block.hpp"

namespace mote {

/// A child's shape may reach through the obstacle that its parent has struck, so each child of a new block slides to
/// its place. Solid matter is moved as a whole.
void keep_children_on_parents_side(const Emitter& emitter, ColliderSpan colliders,
                                   const Lanes<const SpawnEvent*>& spawn_events, ParticleBlock& block);

}  // namespace mote
