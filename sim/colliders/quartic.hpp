#pragma once

#include <array>

#include "sim/colliders/bezier_arc.hpp"

namespace mote {

/// A quartic over u from 0 to 1, by its Bézier coefficients, which bound it.
using Quartic = std::array<double, 5>;

/// The squared distance from the origin along an arc.
inline Quartic squared_length(const BezierArc& arc) {
    const auto& [a, b, c] = arc;
    return {dot(a, a), dot(a, b), (dot(a, c) + 2 * dot(b, b)) / 3, dot(b, c), dot(c, c)};
}

/// The first u at which a quartic falls to 0 on its way to more than `tolerance` below, or `no_hit`. It subdivides
/// until a piece never rises (Lane and Riesenfeld 1981, "Bounds on a polynomial").
double first_crossing(const Quartic& c, double tolerance, int depth = 0);

}  // namespace mote
