#pragma once

#include <array>
#include <vector>

#include "core/geometry/transform.hpp"

namespace mote {

struct KinematicState {
    Pose pose;
    Vec3 velocity{};
    Vec3 spin{};     ///< In radians a second.
    Vec3 stretch{};  ///< The scale's rate of change, as a share of it.

    Vec3 velocity_at(const Vec3& point) const {
        const Vec3 arm = point - pose.position;
        return velocity + cross(spin, arm) + pose.turn(pose.inverse_rotate(arm) * stretch);
    }
};

/// Upper bounds on a body's motion over some time.
struct TrajectoryBounds {
    double speed = 0, acceleration = 0;  ///< Of its origin.
    double turn = 0;                     ///< How fast any vector in it changes, as a share of its length.
    double turn_change = 0;              ///< The same for the second derivative.

    double speed_at(double arm) const { return speed + turn * arm; }
    double acceleration_at(double arm) const { return acceleration + turn_change * arm; }
};

/// A keyed transform as cubics in time, which have the derivatives and bounds that collisions need.
/// They are exact for the polynomial eases.
///
/// The motion may change abruptly from one span to the next, so a query names its span by a
/// moment inside it, `side`.
class Trajectory {
public:
    explicit Trajectory(const Transform& transform);
    /// Of a plane: the pose's Y axis is the normal.
    Trajectory(const Animated<Vec3>& point, const Animated<Direction>& normal);

    bool moves() const { return spans_.size() > 1; }
    KinematicState at(double time, double side) const;
    Pose pose_at(double time) const { return at(time, time).pose; }

    double span_begin(double side) const { return span_at(side).begin; }
    double span_end(double side) const { return span_at(side).end; }
    /// Whether the span starts somewhere else than the last one ended, as under `ease: step`.
    bool teleports(double side) const { return span_at(side).teleports; }

    TrajectoryBounds derivative_bounds(double from, double to, double side) const;
    /// How far a point within `arm` of the origin can move, over any number of spans.
    double travel(double from, double to, double arm) const;

    /// Where a point fixed to the body goes between two of its poses.
    Vec3 carry(const Vec3& point, const Pose& from, const Pose& to) const;

private:
    struct Cubic {
        std::array<Vec3, 4> c;

        Vec3 value(double s) const { return c[0] + s * (c[1] + s * (c[2] + s * c[3])); }
        Vec3 derivative(double s) const { return c[1] + s * (2 * c[2] + 3 * s * c[3]); }
        Vec3 second_derivative(double s) const { return 2 * c[2] + 6 * s * c[3]; }
        Vec3 max_second_derivative(double from, double to) const {
            return max(abs(second_derivative(from)), abs(second_derivative(to)));
        }
        Vec3 max_derivative(double from, double to) const {
            return max(abs(derivative(from)), abs(derivative(to))) + abs(c[3]) * (0.75 * square(to - from));
        }
    };
    struct Span {
        double begin, end;
        double origin;  // The cubics' time 0.
        Cubic position, orientation, scale;
        bool teleports = false;
    };

    template <class Rotation>
    void fit(const Animated<Vec3>& position, const Animated<Rotation>& orientation, const Animated<Scale>& scale);
    template <class T>
    static Cubic fit_one(const Animated<T>& value, double begin, double end);
    const Span& span_at(double side) const;
    KinematicState evaluate(const Span& span, double time) const;

    bool orientation_is_normal_;  // Otherwise it is three angles.
    std::vector<Span> spans_;
    KinematicState fixed_;
};

}  // namespace mote
