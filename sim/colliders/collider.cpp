#include "sim/colliders/collider.hpp"

#include "core/simd/kernel.hpp"

namespace mote {
namespace {

MOTE_KERNEL void flag_overlaps(const BlockPaths& paths, Bounds bounds, LaneFlags& flags) {
    const BlockPaths local = paths;
    Lanes<float> shared;  // Floats let the loop vectorise; see `flag_negative`.
    MOTE_IVDEP
    for (std::size_t i = local.lanes.begin; i < local.lanes.end; ++i) {
        const auto [start, control, end] = local.hull(i);
        shared[i] = static_cast<float>(bounds.overlap({min(start, min(control, end)), max(start, max(control, end))}));
    }
    MOTE_IVDEP
    for (std::size_t i = local.lanes.begin; i < local.lanes.end; ++i) flags[i] = shared[i] >= 0 ? 1 : 0;
}

/// Ends a push out of a solid at the first other collider in its way. That face then blocks the next attempt. A
/// boundary needs no sweep, since it pushes the particle back by itself.
void stop_at_others(ColliderSpan colliders, const Collider& solid, const Vec3& from, PenetratingParticle& particle) {
    const SweepSegment push = SweepSegment::jump(from, particle.position, particle.now);
    SweepHit hit;
    for (const Collider* other : colliders) {
        const ColliderKind kind = other->collider_kind();
        const bool blocks =
            kind == ColliderKind::sheet || (kind == ColliderKind::solid && !other->encloses(from, particle.now));
        if (other != &solid && blocks && other->surface().response != CollisionResponse::kill)
            other->sweep(push, {}, hit);
    }
    if (hit.face.collider == nullptr) return;
    particle.position = push.arc.at(hit.u);
    particle.blocking_normal =
        hit.face.collider->contact_point(hit.face.index, particle.position, {}, particle.now).normal;
}

}  // namespace

void flag_in_bounds(const BlockPaths& paths, const Bounds& bounds, LaneFlags& flags) {
    flag_overlaps(paths, bounds, flags);
}

SweepHit first_hit(ColliderSpan colliders, const SweepSegment& segment, std::span<const ColliderFace> ignored) {
    SweepHit hit;
    for (const Collider* collider : colliders) collider->sweep(segment, ignored, hit);
    return hit;
}

bool misses_all_but(const Collider& excepted, ColliderSpan colliders, const SweepSegment& segment) {
    SweepHit hit;
    for (const Collider* collider : colliders) {
        if (collider != &excepted) collider->sweep(segment, {}, hit);
    }
    return hit.u == no_hit;
}

bool depenetrate_all(ColliderSpan colliders, PenetratingParticle& particle, std::optional<Vec3> came_from) {
    constexpr int max_attempts = 32;
    bool moved = true;
    for (int attempt = 0; moved && attempt < max_attempts; ++attempt) {
        moved = false;
        for (const Collider* collider : colliders) {
            const Vec3 before = particle.position;
            if (!collider->depenetrate(particle, attempt)) continue;
            moved = true;
            const bool was_buried = length(particle.position - before) > 4 * max_skin_at(before);
            if (was_buried && collider->surface().response == CollisionResponse::kill) {
                particle.position = before;
                return false;
            }
            if (!came_from) continue;
            if (collider->collider_kind() == ColliderKind::solid)
                stop_at_others(colliders, *collider, *came_from, particle);
            if (collider->collider_kind() == ColliderKind::sheet) came_from = particle.position;
        }
    }
    // If the colliders leave no room, the particle at least stays on the free side of the boundaries.
    for (const Collider* collider : colliders) {
        if (moved && collider->collider_kind() == ColliderKind::boundary) collider->depenetrate(particle, max_attempts);
    }
    return true;
}

}  // namespace mote
