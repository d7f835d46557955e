#include "sim/emitters/birth_schedule.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/clock.hpp"

namespace mote {

BirthSchedule::BirthSchedule(double start, double duration, std::uint64_t at_start, Animated<double> rate)
    : start_(start),
      end_(start + duration),
      at_start_(at_start),
      rate_(std::move(rate)),
      integral_at_start_(rate_.varies() ? rate_.track()->integral(start) : 0) {}

double BirthSchedule::flow_until(double time) const {
    return rate_.varies() ? rate_.track()->integral(time) - integral_at_start_ : rate_.at(0) * (time - start_);
}

double BirthSchedule::count_until(double time) const {
    if (time + time_tolerance < start_) return 0;
    // The active time is half open: a birth that falls on its very end does not happen.
    const double until = std::max(start_, std::min(time + time_tolerance, end_ - time_tolerance));
    return static_cast<double>(at_start_) + std::floor(flow_until(until) + 0.5);
}

double BirthSchedule::time_of(std::uint64_t serial, double after, double until) const {
    if (serial < at_start_) return std::min(start_, until);
    const double target = static_cast<double>(serial - at_start_) + 0.5;
    if (!rate_.varies()) return std::min(start_ + target / rate_.at(0), until);

    // Newton's method, kept inside a shrinking bracket because the rate may be zero or jump.
    double low = std::max(after, start_);
    double high = until;
    double time = (low + high) / 2;
    for (int iteration = 0; iteration < 64; ++iteration) {
        const double excess = flow_until(time) - target;
        (excess < 0 ? low : high) = time;
        const double newton = time - excess / rate_.at(time);
        const double next = newton >= low && newton <= high ? newton : (low + high) / 2;
        if (std::abs(next - time) < 1e-13) break;
        time = next;
    }
    return time;
}

}  // namespace mote
