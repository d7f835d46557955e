#pragma once

#include <cmath>

namespace mote {

/// A function's value and derivative at one point.
struct ValueAndSlope {
    double value, slope;
};

/// Finds where a function rises through 0, which it must do between `low` and `high`. It uses Newton's method from `x`,
/// and bisects whenever a step leaves the shrinking bracket, because the slope may vanish or jump.
template <class Function>
double newton_bisection(Function function, double low, double high, double x, double precision) {
    for (int iteration = 0; iteration < 64; ++iteration) {
        const ValueAndSlope here = function(x);
        (here.value < 0 ? low : high) = x;
        const double newton = x - here.value / here.slope;
        const double next = newton >= low && newton <= high ? newton : (low + high) / 2;
        if (std::abs(next - x) < precision) break;
        x = next;
    }
    return x;
}

}  // namespace mote
