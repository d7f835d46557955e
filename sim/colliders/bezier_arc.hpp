#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "core/math/portable_math.hpp"

namespace mote {

template <class T>
T bezier_before_end(const T& start, const T& control, const T& end, double u) {
    return start + u * (2 * (1 - u) * (control - start) + u * (end - start));
}

/// Evaluates a quadratic Bézier curve. It is exact at both ends, so each arc starts on the bits where the last ended.
template <class T>
T bezier(const T& start, const T& control, const T& end, double u) {
    return u < 1 ? bezier_before_end(start, control, end, u) : end;
}

/// A segment of a particle's path, as a quadratic Bézier curve over u from 0 to 1.
struct BezierArc {
    Vec3 start, control, end;

    static BezierArc straight(const Vec3& from, const Vec3& to) { return {from, (from + to) * 0.5, to}; }

    Vec3 at(double u) const { return bezier(start, control, end, u); }
    Vec3 before_end(double u) const { return bezier_before_end(start, control, end, u); }
    /// Returns the part of the arc that ends at `u`.
    BezierArc up_to(double u) const { return {start, lerp(start, control, u), at(u)}; }
    /// How far, per axis, the arc's hull stands off its chord.
    Vec3 chord_deviation() const { return abs(control - (start + end) * 0.5); }
};

/// The arc parameter u that stands for an event that does not happen.
inline constexpr double no_hit = infinity;

/// An arc's height over a plane, by its heights at the three control points.
struct ArcHeight {
    double start, control, end;

    double at(double u) const { return bezier(start, control, end, u); }

    /// The u at which the height stops falling or rising; 1 if the height is monotonic.
    double turning_point() const {
        const double first = control - start;
        const double second = end - control;
        return first * second < 0 ? first / (first - second) : 1;
    }

    /// The u at which the height falls through `level`. The caller knows that it does between `from` and `to`.
    double solve_descent(double level, double from, double to) const {
        const double a = (end - control) - (control - start);
        const double b = control - start;
        const double c = start - level;
        const double root = std::sqrt(max(0.0, b * b - a * c));
        // Use the form of the quadratic formula that avoids cancellation.
        const double u = b < 0 ? c / (root - b) : -(b + root) / a;
        return u > from ? min(u, to) : from;
    }

    /// The first u at which the height falls to `level`; `no_hit` unless it sinks more than `tolerance` below that.
    double first_crossing(double level, double tolerance) const {
        const double lowest = control < end ? at(turning_point()) : end;
        return lowest < level - tolerance ? solve_descent(level, 0, 1) : no_hit;
    }
};

}  // namespace mote
