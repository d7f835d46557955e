#pragma once

#include <cstdint>

#include "core/animated.hpp"

namespace mote {

/// When each of an emitter's particles is born: `at_start` of them at once, and then those of a
/// rate. It knows nothing of steps, so neither counts nor times depend on them.
class BirthSchedule {
public:
    BirthSchedule(double start, double duration, std::uint64_t at_start, Animated<double> rate);

    double start() const { return start_; }

    /// Births at or before `time`. A double, because an absurd rate overflows any integer.
    double count_until(double time) const;

    /// The time of birth number `serial`, which the caller knows to lie between the two moments.
    double time_of(std::uint64_t serial, double after, double until) const;

private:
    /// The rate's integral from the start.
    double flow_until(double time) const;

    double start_;
    double end_;
    std::uint64_t at_start_;
    Animated<double> rate_;
    double integral_at_start_;
};

}  // namespace mote
