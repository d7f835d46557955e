#pragma once

// Finds a free place for a particle that is born in a collider, or that a collider or a script has put there.

#include "sim/colliders/collider.hpp"

namespace mote {

/// Moves a particle out of every solid, and never through a sheet. Returns false if it was buried in a collider that
/// kills.
bool depenetrate_all(ColliderSpan colliders, PenetratingParticle& particle);

/// Does the same for a particle that has just been born. Where a sheet lies on its solid, and each other way out would
/// drop it out of the scene, it rises through that sheet.
bool depenetrate_newborn(ColliderSpan colliders, PenetratingParticle& particle);

/// Returns how far a point gets on its way to `goal`, sliding along the faces that stop it.
Vec3 slide_to(ColliderSpan colliders, const Vec3& from, const Vec3& goal, const SweepInstant& now);

bool crosses_sheet(ColliderSpan colliders, const SweepSegment& segment);

}  // namespace mote
