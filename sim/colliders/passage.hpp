#pragma once

#include "core/clock.hpp"
#include "sim/colliders/arc.hpp"

namespace mote {

/// A moment, and a particle's size then.
struct Instant {
    double time;
    double side;  ///< Where an obstacle's motion changes abruptly, that at this nearby time counts.
    double radius = 0;
    double growth = 0;  ///< Of the radius, in m/s.

    static Instant leaving(double time, double radius = 0, double growth = 0) {
        return {time, time + time_tolerance, radius, growth};
    }
    static Instant arriving(double time) { return {time, time - time_tolerance}; }

    Instant after(double seconds) const { return {time + seconds, side, radius + growth * seconds, growth}; }
};

/// An arc with its times. No obstacle's motion changes abruptly during one.
struct Passage {
    Arc arc;
    Instant start;
    double lead = 0;  ///< The time of the arc's control point, from its start.
    double duration = 0;
    bool squeezes = false;  ///< It may go deeper into the skin than where particles are stopped.

    /// A move that takes no time.
    static Passage jump(const Vec3& from, const Vec3& to, const Instant& now) { return {Arc::straight(from, to), now}; }

    double time_at(double u) const { return bezier(0.0, lead, duration, u); }
    Instant at(double u) const { return start.after(time_at(u)); }
};

}  // namespace mote
