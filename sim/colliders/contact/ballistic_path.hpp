#pragma once

#include "core/math/drag_decay.hpp"
#include "sim/colliders/bezier_arc.hpp"

namespace mote {

/// The largest drag rate × duration over which an arc times an event accurately.
inline constexpr double max_drag_decay = 0.25;

/// Motion under a constant acceleration and linear drag, as an arc. Without drag the arc is the
/// path itself; with drag it has the path's ends, and its directions there.
class BallisticPath {
public:
    /// `duration` must be above 0.
    BallisticPath(const Vec3& position, const Vec3& velocity, const Vec3& acceleration, double drag, double duration)
        : BallisticPath(position, velocity, acceleration, drag, duration, DragDecay::over(duration, drag)) {}
    BallisticPath(const Vec3& position, const Vec3& velocity, const Vec3& acceleration, double drag, double duration,
                  const DragDecay& decay)
        : velocity_(velocity), net_acceleration_(acceleration - drag * velocity), duration_(duration) {
        phi1_ = decay.phi1;
        control_time_ = decay.phi1 - decay.phi0 * decay.phi2 / decay.phi1;
        arc_ = {position, position + control_time_ * velocity, position + decay.displacement(velocity, acceleration)};
    }

    const BezierArc& arc() const { return arc_; }
    double control_time() const { return control_time_; }
    double time_at(double u) const { return bezier(0.0, control_time_, duration_, u); }
    /// v + φ₁·(a − k·v), which holds exactly at any time on the path.
    Vec3 velocity_at(double u) const { return velocity_ + bezier(0.0, control_time_, phi1_, u) * net_acceleration_; }
    // These two match `time_at` and `velocity_at` for u below 1, and have no branch.
    double time_before_end(double u) const { return bezier_before_end(0.0, control_time_, duration_, u); }
    Vec3 velocity_before_end(double u) const {
        return velocity_ + bezier_before_end(0.0, control_time_, phi1_, u) * net_acceleration_;
    }

private:
    Vec3 velocity_;
    Vec3 net_acceleration_;
    double duration_;
    double phi1_;
    double control_time_;  // The end tangents meet this many seconds along the first: half the duration without drag.
    BezierArc arc_;
};

}  // namespace mote
