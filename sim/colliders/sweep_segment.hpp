#pragma once

#include "core/animation/clock.hpp"
#include "sim/colliders/bezier_arc.hpp"

namespace mote {

/// A time during a sweep, with the particle's radius at that time.
struct SweepInstant {
    double time;
    double side;  ///< A nearby time that picks which side of an abrupt change in a collider's motion counts.
    double radius = 0;
    double growth = 0;  ///< The rate of change of the radius, in m/s.

    static SweepInstant leaving(double time, double radius = 0, double growth = 0) {
        return {time, time + time_tolerance, radius, growth};
    }
    static SweepInstant arriving(double time) { return {time, time - time_tolerance}; }

    SweepInstant after(double seconds) const { return {time + seconds, side, radius + growth * seconds, growth}; }
};

/// An arc to sweep against colliders, with its times. No collider's motion changes abruptly during a segment.
struct SweepSegment {
    BezierArc arc;
    SweepInstant start;
    double control_time = 0;  ///< The time of the arc's control point, from its start.
    double duration = 0;
    bool allows_deeper_skin = false;  ///< The arc may sink deeper into the skin than where particles are stopped.

    /// A move that takes no time.
    static SweepSegment jump(const Vec3& from, const Vec3& to, const SweepInstant& now) {
        return {BezierArc::straight(from, to), now};
    }

    double time_at(double u) const { return bezier(0.0, control_time, duration, u); }
    SweepInstant at(double u) const { return start.after(time_at(u)); }
};

}  // namespace mote
