#pragma once

#include <array>
#include <vector>

#include "core/geometry/transform.hpp"

namespace mote {

/// A keyframed body's pose and its rates of change at one moment.
struct KinematicState {
    Pose pose;
    Vec3 velocity{};
    Vec3 spin{};     ///< Angular velocity, in radians a second.
    Vec3 stretch{};  ///< The scale's rate of change divided by the scale, in 1/s.

    Vec3 velocity_at(const Vec3& point) const {
        const Vec3 arm = point - pose.position;
        return velocity + cross(spin, arm) + pose.rotate(pose.inverse_rotate(arm) * stretch);
    }
};

/// Upper bounds on the derivatives of a body's motion over a time interval.
struct TrajectoryBounds {
    double speed = 0, acceleration = 0;  ///< Bounds for the body's origin.
    double turn = 0;                     ///< The rate of change of a body-fixed vector per unit length, in 1/s.
    double angular_rate_change = 0;      ///< Such a vector's second derivative per unit length, in 1/s².

    double speed_at(double arm) const { return speed + turn * arm; }
    double acceleration_at(double arm) const { return acceleration + angular_rate_change * arm; }
};

/// A keyed transform as cubics in time, which have the derivatives and bounds that collisions need.
/// They are exact for the polynomial eases.
///
/// The motion may change abruptly from one span to the next, so a query names its span by a
/// moment inside it, `side`.
class Trajectory {
public:
    explicit Trajectory(const Transform& transform);
    /// Makes the trajectory of a plane, whose normal is the pose's Y axis.
    Trajectory(const Animated<Vec3>& point, const Animated<Direction>& normal);

    bool moves() const { return spans_.size() > 1; }
    KinematicState at(double time, double side) const;
    Pose pose_at(double time) const { return at(time, time).pose; }

    double span_begin(double side) const { return span_at(side).begin; }
    double span_end(double side) const { return span_at(side).end; }
    /// Whether the span starts somewhere else than the last one ended, as under `ease: step`.
    bool teleports(double side) const { return span_at(side).teleports; }

    TrajectoryBounds derivative_bounds(double from, double to, double side) const;
    /// Bounds how far a point within `arm` of the origin can move, over any number of spans. A teleport makes it
    /// infinite.
    double travel(double from, double to, double arm) const;

    /// Returns where a point fixed to the body goes between two of its poses.
    Vec3 move_attached(const Vec3& point, const Pose& from, const Pose& to) const;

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
    /// A time interval over which each of position, orientation and scale is one cubic.
    struct Span {
        double begin, end;
        double origin;  // The time at which the cubics' parameter is 0.
        Cubic position, orientation, scale;
        bool teleports = false;
        std::uint64_t serial = 0;  // This tells it from every other span, but for its copies.

        /// Returns a moment that is clear of both ends.
        double middle() const {
            return std::isfinite(end - begin) ? (begin + end) / 2 : std::clamp(0.0, begin + 1, end - 1);
        }
    };

    /// Returns the trajectory of a coordinate system, or null for the world's.
    static std::shared_ptr<const Trajectory> of_system(const CoordinateSystemPtr& system);
    template <class Rotation>
    void fit(const Animated<Vec3>& position, const Animated<Rotation>& orientation, const Animated<Scale>& scale);
    template <class T>
    static Cubic fit_one(const Animated<T>& value, double begin, double end);
    const Span& span_at(double side) const;
    KinematicState evaluate(const Span& span, double time) const;
    /// Evaluates the cubics, which are in the coordinates of the parents.
    KinematicState evaluate_local(const Span& span, double time) const;
    TrajectoryBounds bounds_within(const Span& span, double from, double to) const;
    TrajectoryBounds local_bounds(const Span& span, double from, double to) const;

    bool orientation_is_normal_;  // If false, the orientation is three Euler angles in degrees.
    // The motions of the coordinate systems that the position and the orientation are in. Their spans divide these.
    std::shared_ptr<const Trajectory> position_parent_, orientation_parent_;
    std::vector<Span> spans_;
    KinematicState fixed_;
};

}  // namespace mote
