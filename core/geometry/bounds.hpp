#pragma once

#include "core/math/portable_math.hpp"
#include "core/math/vec3.hpp"

namespace mote {

/// An axis-aligned box; empty until something is added.
struct Bounds {
    Vec3 low = Vec3::all(infinity);
    Vec3 high = Vec3::all(-infinity);

    static Bounds around(const Vec3& centre, const Vec3& half_size) { return {centre - half_size, centre + half_size}; }

    bool is_empty() const { return low.x > high.x; }
    Vec3 centre() const { return (low + high) / 2; }
    Vec3 size() const { return high - low; }
    Bounds padded(double margin) const { return {low - Vec3::all(margin), high + Vec3::all(margin)}; }

    void add(const Vec3& point) { add({point, point}); }
    void add(const Bounds& other) {
        low = min(low, other.low);
        high = max(high, other.high);
    }
    /// Returns the shortest side of the two boxes' intersection, which is negative if they are disjoint.
    double overlap(const Bounds& other) const { return min_component(min(high, other.high) - max(low, other.low)); }
    bool overlaps(const Bounds& other) const { return overlap(other) >= 0; }
};

}  // namespace mote
