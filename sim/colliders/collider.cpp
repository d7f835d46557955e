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

}  // namespace mote
