#pragma once

#include "core/geometry/primitive.hpp"

namespace mote {

/// The parameter range over which a line lies inside a convex shape, in multiples of the line's direction.
struct RayInterval {
    double entry = -infinity;
    double exit = infinity;

    bool is_empty() const { return !(entry <= exit); }
    RayInterval within(const RayInterval& other) const { return {max(entry, other.entry), min(exit, other.exit)}; }
};

RayInterval clip_ray(const Bounds& box, const Vec3& origin, const Vec3& direction);
RayInterval clip_ray(const Primitive& primitive, const Vec3& origin, const Vec3& direction);

}  // namespace mote
