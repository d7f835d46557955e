#include "sim/particles/child_placement.hpp"

#include <algorithm>

#include "sim/colliders/depenetration.hpp"

namespace mote {
namespace {

/// Calls `visit` with the indices below `count`, or with a scattered few of them if there are many.
template <class Visit>
void for_each_probe(std::uint64_t count, Visit visit) {
    constexpr std::uint64_t max_probes = 512;
    constexpr std::uint64_t prime_stride = 2654435761;
    for (std::uint64_t i = 0; i < min(count, max_probes); ++i) visit(i * prime_stride % count);
}

/// Returns the distance from a shape's origin to the farthest corner of its bounds.
double bounding_radius(const Shape& shape, const Vec3& scale) {
    Bounds bounds = shape.sampler() != nullptr ? shape.sampler()->bounds() : Bounds{};
    for_each_probe(shape.points().size(), [&](std::uint64_t i) { bounds.add(shape.points()[i]); });
    return length(max(abs(bounds.low), abs(bounds.high)) * scale);
}

/// Returns the point on whose side of the obstacles an event's children belong. That is their parent, unless the
/// emitter's position sets its shape well apart.
Vec3 side_anchor(const Emitter& emitter, const SpawnEvent& event) {
    const Vec3 origin = emitter.child_origin(event.parent, event.time);
    if (origin == event.parent.position) return origin;
    const double radius = bounding_radius(*emitter.settings().shape, emitter.settings().transform.at(event.time).scale);
    return length(origin - event.parent.position) > radius ? origin : event.parent.position;
}

/// Places the children of one event. Its answers do not depend on which block a child is in.
class ChildPlacer {
public:
    ChildPlacer(const Emitter& emitter, ColliderSpan colliders, const SpawnEvent& event)
        : colliders_(colliders), now_(SweepInstant::leaving(event.time)), anchor_(side_anchor(emitter, event)) {
        if (const MpmMaterialPtr& matter = emitter.settings().matter; matter && matter->keeps_shape())
            shift_ = whole_shift(emitter, event);
    }

    Vec3 place(const Vec3& position) const { return slide(position + shift_); }

private:
    Vec3 slide(const Vec3& position) const { return slide_to(colliders_, anchor_, position, now_); }

    Vec3 whole_shift(const Emitter& emitter, const SpawnEvent& event) const {
        std::vector<Vec3> probes;
        for_each_probe(event.count, [&](std::uint64_t i) {
            const ParticleSeed seed{emitter.first_child_key(event.key) + i, event.time};
            probes.push_back(emitter.initial_state(seed, &event.parent).position);
        });
        return shift_clear({}, emitter.settings().birth_radii().low, [&](const Vec3& shift) {
            Vec3 longest{};
            for (const Vec3& probe : probes) {
                const Vec3 move = slide(probe + shift) - (probe + shift);
                if (length_squared(move) > length_squared(longest)) longest = move;
            }
            return longest;
        });
    }

    ColliderSpan colliders_;
    SweepInstant now_;
    Vec3 anchor_;
    Vec3 shift_{};  // It is zero unless the children must keep their shape.
};

}  // namespace

void keep_children_on_parents_side(const Emitter& emitter, ColliderSpan colliders,
                                   const Lanes<const SpawnEvent*>& spawn_events, ParticleBlock& block) {
    const auto is_boundary = [](const Collider* collider) {
        return collider->collider_kind() == ColliderKind::boundary;
    };
    if (std::ranges::all_of(colliders, is_boundary)) return;
    const bool is_matter = emitter.settings().matter != nullptr;
    const SpawnEvent* last_event = nullptr;
    std::optional<ChildPlacer> placer;
    for (std::size_t lane = 0; lane < block.count; ++lane) {
        const SpawnEvent* const event = spawn_events[lane];
        if (event == nullptr || event->is_respawn) continue;
        if (!is_matter && block.motion.position[lane] == event->parent.position) continue;
        if (!placer || event != last_event) placer.emplace(emitter, colliders, *event);
        last_event = event;
        block.motion.position.set(lane, placer->place(block.motion.position[lane]));
    }
}

}  // namespace mote
