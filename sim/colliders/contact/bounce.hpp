#pragma once

#include "core/math/portable_math.hpp"

namespace mote {

/// A particle stops bouncing once it would rise less than this, in metres. The limit is a height rather than a speed or
/// a time, so that the number of bounces depends on neither the step nor the scale of gravity.
inline constexpr double min_bounce_height = 1e-5;

/// True if a speed away from a face cannot rise above `min_bounce_height` against an acceleration toward the face.
inline bool is_resting_speed(double speed, double normal_acceleration) {
    return square(speed) <= 2 * min_bounce_height * max(normal_acceleration, 0.0);
}

/// Applies an impact's friction to a tangential velocity: subtracts `speed_lost`, then scales by `retention`.
inline Vec3 apply_friction(const Vec3& sliding, double speed_lost, double retention) {
    const double left = max(0.0, 1 - speed_lost / length(sliding));
    return sliding * (retention * (speed_lost > 0 ? left : 1));
}

/// The velocity relative to a face after an impact that arrives at normal speed `approach` and leaves at `rebound`.
inline Vec3 bounce_velocity(const Vec3& velocity, const Vec3& normal, double approach, double rebound, double friction,
                            double retention) {
    return apply_friction(velocity + approach * normal, friction * (approach + rebound), retention) + rebound * normal;
}

}  // namespace mote
