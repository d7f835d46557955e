#pragma once

#include "core/geometry/primitive.hpp"

namespace mote {

/// The part of a line that lies in something convex, in multiples of the line's direction.
struct Chord {
    double entry = -infinity;
    double exit = infinity;

    bool is_empty() const { return !(entry <= exit); }
    Chord within(const Chord& other) const { return {greater(entry, other.entry), lesser(exit, other.exit)}; }
};

Chord chord_through(const Bounds& box, const Vec3& origin, const Vec3& direction);
Chord chord_through(const Primitive& primitive, const Vec3& origin, const Vec3& direction);

}  // namespace mote
