#pragma once

#include "core/geometry/bounds.hpp"

namespace mote {

/// A convex solid about the origin and along the axes. A sphere is a capsule without a straight
/// part; a rectangle and a disc are a box and a cylinder without height.
struct Primitive {
    enum class Kind { box, cylinder, capsule };

    Kind kind;
    Vec3 half_size;       ///< For a capsule, the semi-axes of its ends.
    double straight = 0;  ///< Half the straight part of a capsule.

    Primitive scaled(const Vec3& scale) const { return {kind, half_size * scale, straight * scale.y}; }
    Bounds bounds() const { return Bounds::around({}, half_size + Vec3{0, straight, 0}); }
    bool is_flat() const { return half_size.y == 0; }
    bool is_ellipsoid() const { return kind == Kind::capsule && straight == 0; }
};

}  // namespace mote
