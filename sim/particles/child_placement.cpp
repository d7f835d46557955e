#include "sim/particles/child_placement.hpp"

#include <algorithm>

#include "sim/colliders/depenetration.hpp"

namespace mote {
namespace {

/// Where the shape of an emitter is for the children of one event.
class ChildShape {
public:
    ChildShape(const Emitter& emitter, ColliderSpan colliders, const ParentState& parent, double time)
        : colliders_(colliders),
          now_(SweepInstant::leaving(time)),
          pose_(emitter.settings().transform.at(time)),
          start_(emitter.child_origin(parent, time)) {
        pose_.position = start_;
        const SolidShape* const solid = emitter.settings().shape->solid();
        if (solid == nullptr) return;
        // An emitter that is offset so far that its shape is clear of the parent is meant to be there, on either side.
        const Bounds bounds = solid->bounds();
        const Vec3 local = pose_.to_local(parent.position);
        if (bounds.padded(min_skin).overlaps({local, local})) start_ = parent.position;
        if (const MpmMaterialPtr& matter = emitter.settings().matter; matter && matter->keeps_shape())
            shift_ = shift_of(bounds);
    }

    Vec3 place(const Vec3& position) const { return shift_ ? position + *shift_ : slide(position); }

private:
    Vec3 slide(const Vec3& position) const { return slide_to(colliders_, start_, position, now_); }

    /// Returns the longest move that a corner of the bounds needs.
    Vec3 shift_of(const Bounds& bounds) const {
        Vec3 longest{};
        for (const double x : {bounds.low.x, bounds.high.x}) {
            for (const double y : {bounds.low.y, bounds.high.y}) {
                for (const double z : {bounds.low.z, bounds.high.z}) {
                    const Vec3 corner = pose_.to_world(Vec3{x, y, z});
                    const Vec3 move = slide(corner) - corner;
                    if (length_squared(move) > length_squared(longest)) longest = move;
                }
            }
        }
        return longest;
    }

    ColliderSpan colliders_;
    SweepInstant now_;
    Pose pose_;
    Vec3 start_;                 // The children are born on the same side as this point.
    std::optional<Vec3> shift_;  // It is set for a body that must keep its shape.
};

}  // namespace

void keep_children_on_parents_side(const Emitter& emitter, ColliderSpan colliders,
                                   const Lanes<const ParentState*>& parents, ParticleBlock& block) {
    const auto is_boundary = [](const Collider* collider) {
        return collider->collider_kind() == ColliderKind::boundary;
    };
    if (std::ranges::all_of(colliders, is_boundary)) return;
    const ParentState* last_parent = nullptr;
    std::optional<ChildShape> shape;
    for (std::size_t lane = 0; lane < block.count; ++lane) {
        const ParentState* const parent = parents[lane];
        if (parent == nullptr || block.motion.position[lane] == parent->position) continue;
        if (!shape || parent != last_parent) shape.emplace(emitter, colliders, *parent, block.birth[lane]);
        last_parent = parent;
        block.motion.position.set(lane, shape->place(block.motion.position[lane]));
    }
}

}  // namespace mote
