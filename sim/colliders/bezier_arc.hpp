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

/// Exact at both ends, so that one arc starts on the very bits where the last one ended.
template <class T>
T bezier(const T& start, const T& control, const T& end, double u) {
    return u < 1 ? bezier_before_end(start, control, end, u) : end;
}

/// A stretch of a particle's path, as a quadratic Bézier curve over u from 0 to 1.
struct BezierArc {
    Vec3 start, control, end;

    static BezierArc straight(const Vec3& from, const Vec3& to) { return {from, (from + to) * 0.5, to}; }

    Vec3 at(double u) const { return bezier(start, control, end, u); }
    Vec3 before_end(double u) const { return bezier_before_end(start, control, end, u); }
    /// How far, per axis, the arc's hull stands off its chord.
    Vec3 chord_deviation() const { return abs(control - (start + end) * 0.5); }
};

/// The u of something that does not happen on an arc.
inline constexpr double no_hit = infinity;

/// An arc's height over a plane, by its heights at the three control points.
struct ArcHeight {
    double start, control, end;

    ArcHeight operator-() const { return {-start, -control, -end}; }
    double at(double u) const { return bezier(start, control, end, u); }

    /// Where it stops falling or rising; 1 if it does neither on the way.
    double turning_point() const {
        const double first = control - start;
        const double second = end - control;
        return first * second < 0 ? first / (first - second) : 1;
    }

    /// Where it comes down through `level`, which the caller knows it to do between `from` and `to`.
    double solve_descent(double level, double from, double to) const {
        const double a = (end - control) - (control - start);
        const double b = control - start;
        const double c = start - level;
        const double root = std::sqrt(max(0.0, b * b - a * c));
        // Of the two forms of the root, the one that subtracts no near equals.
        const double u = b < 0 ? c / (root - b) : -(b + root) / a;
        return u > from ? min(u, to) : from;
    }

    /// Where it first comes down to `level`, if it goes on to sink more than `tolerance` below it.
    double first_crossing(double level, double tolerance) const {
        const double lowest = control < end ? at(turning_point()) : end;
        return lowest < level - tolerance ? solve_descent(level, 0, 1) : no_hit;
    }
};

}  // namespace mote
