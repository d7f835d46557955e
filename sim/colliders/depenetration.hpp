#pragma once

// Finds a free place for a particle that is born in a collider, or that a collider or a script has put there.

#include "sim/colliders/collider.hpp"

namespace mote {

/// Moves a particle out of every solid. It passes no other collider but one that lies on top of its solid. Returns
/// false if it was buried in a collider that kills.
bool depenetrate_all(ColliderSpan colliders, PenetratingParticle& particle);

/// Returns `goal` if a point gets there by sliding round the solids and sheets in its way. Otherwise it returns the
/// place on their surface where the point is left.
Vec3 slide_to(ColliderSpan colliders, const Vec3& from, const Vec3& goal, const SweepInstant& now);

bool crosses_sheet(ColliderSpan colliders, const SweepSegment& segment);

}  // namespace mote
