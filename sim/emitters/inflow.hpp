#pragma once

#include <cmath>

#include "core/animated.hpp"
#include "core/vec3.hpp"

namespace mote {

/// A rate, integrated from some moment on.
class Inflow {
public:
    Inflow(const Animated<double>& rate, double start)
        : rate_(rate), start_(start), before_(rate.varies() ? rate.track()->integral(start) : 0) {}

    double until(double time) const {
        return rate_.varies() ? rate_.track()->integral(time) - before_ : rate_.at(0) * (time - start_);
    }

    /// When the integral reaches `amount`, which the caller knows it to do between two moments.
    double time_of(double amount, double low, double high) const {
        if (!rate_.varies()) return lesser(start_ + amount / rate_.at(0), high);
        // Newton's method, kept inside a shrinking bracket because the rate may be zero or jump.
        double time = (low + high) / 2;
        for (int iteration = 0; iteration < 64; ++iteration) {
            const double excess = until(time) - amount;
            (excess < 0 ? low : high) = time;
            const double newton = time - excess / rate_.at(time);
            const double next = newton >= low && newton <= high ? newton : (low + high) / 2;
            if (std::abs(next - time) < 1e-13) break;
            time = next;
        }
        return time;
    }

private:
    const Animated<double>& rate_;
    double start_;
    double before_;
};

}  // namespace mote
