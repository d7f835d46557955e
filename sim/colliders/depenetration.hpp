#pragma once

// Finds a free place for a particle that is born in a collider, or that a collider or a script has put there.

#include "sim/colliders/collider.hpp"

namespace mote {

/// False only if none of these particles needs `depenetrate_all`. It is a quick test of their bounds.
bool may_overlap(ColliderSpan colliders, const Vec3Lanes& positions, LaneRange lanes);

/// Moves a particle to the free side of every boundary, and out of every solid if there is a way. That way passes no
/// other collider but one that lies on top of the solid. Returns false if it was buried in a collider that kills.
bool depenetrate_all(ColliderSpan colliders, PenetratingParticle& particle);

/// Returns `goal` if a point gets there by sliding round the colliders in its way. Otherwise it returns the
/// place on their surface where the point is left.
Vec3 slide_to(ColliderSpan colliders, const Vec3& from, const Vec3& goal, const SweepInstant& now);

/// Returns the move that takes a body of particles out of the solids and through no sheet, or zero if it finds none.
Vec3 whole_body_lift(ColliderSpan colliders, std::span<const Vec3> positions, double radius, const SweepInstant& now);

/// A body counts as clear of the colliders once no particle of it needs a longer move than this.
inline bool is_negligible_move(const Vec3& move, double radius) { return length(move) <= radius / 10; }

/// Adds to the shift of a whole body the longest move that one of its particles still needs, and a particle's radius,
/// until it is clear. It gives up after a few rounds.
template <class LongestMove>
Vec3 shift_clear(Vec3 shift, double radius, LongestMove longest_move) {
    constexpr int max_rounds = 8;
    for (int round = 0; round < max_rounds; ++round) {
        const Vec3 move = longest_move(shift);
        if (is_negligible_move(move, radius)) break;
        shift += move + normalized(move) * radius;
    }
    return shift;
}

}  // namespace mote
