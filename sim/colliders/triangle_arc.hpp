#pragma once

// Where an arc meets a triangle that stands still. Kernels call these functions too.

#include "sim/colliders/collider.hpp"

namespace mote {

inline ArcHeight height_over(const HalfSpace& plane, const BezierArc& arc) {
    return {plane.signed_distance(arc.start), plane.signed_distance(arc.control), plane.signed_distance(arc.end)};
}

/// The part of an arc between two values of u, over which its height above a triangle's plane only rises or only falls.
/// An arc can pass the plane beside the triangle and come back through it, so each of its two parts is tried by itself.
class MonotonicPart {
public:
    MonotonicPart(const ArcHeight& height, double from, double to, double skin)
        : from_(from),
          to_(to),
          skin_(skin),
          side_(height.at(to) > height.at(from) ? -1 : 1),
          height_{side_ * height.start, side_ * height.control, side_ * height.end},
          highest_(side_ * height.at(from)),
          lowest_(side_ * height.at(to)) {}

    /// Returns 1 if it can only hit the triangle's front, and −1 if only its back.
    double side() const { return side_; }
    /// Returns 1 if it nears the plane and sinks into the skin, or else 0.
    double sinks() const {
        return truth_of(highest_ >= 0) * truth_of(lowest_ < highest_) *
               max(truth_of(lowest_ <= 0), truth_of(lowest_ < level() - skin_ * rounding_fraction));
    }
    /// Returns the u at which the triangle stops a part that sinks, or `no_hit`. The part hits if it crosses the
    /// triangle itself, or bottoms out in the skin over it. The particle is then stopped where it entered the skin.
    double stop_at(const Triangle& triangle, const BezierArc& arc) const {
        const double crossing = height_.solve_descent(0, from_, to_);
        const double deepest = lowest_ > 0 ? to_ : crossing;
        const double entry = height_.solve_descent(level(), from_, deepest);
        if (triangle.covers(arc.before_end(deepest), skin_ * seam_fraction)) return entry;
        return no_hit;
    }

private:
    /// Triangles overlap by this fraction of the skin, which seals shared edges against rounding. It must stay well
    /// below 1, or a particle sliding off a cliff would catch on the cliff's face.
    static constexpr double seam_fraction = 1e-2;

    double level() const { return min(highest_, skin_); }

    double from_, to_, skin_, side_;
    ArcHeight height_;  // Over the side that it nears, as are the next two.
    double highest_, lowest_;
};

/// Returns the u at which an arc that slides on a triangle leaves it, or `no_hit`. The exit lies a skin beyond the
/// edge, so that the particle clears the face that falls away there.
inline double exit_from(const Triangle& triangle, const BezierArc& arc) {
    const auto exit_over = [&](std::size_t edge) {
        const HalfSpace inner{triangle.corners[edge], normalized(triangle.inward(edge))};
        const ArcHeight depth = height_over(inner, arc);
        return depth.first_crossing(min(depth.start, 0.0) - skin_at(arc.start, inner.normal), 0);
    };
    return min(exit_over(0), min(exit_over(1), exit_over(2)));
}

}  // namespace mote
