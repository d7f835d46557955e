#pragma once

// This file holds the step limits and the error type that the solvers share.

#include <algorithm>

#include "core/error.hpp"

namespace mote {

/// No solver divides a second into more steps than this: 100,000 a frame at 24 a second.
inline constexpr double max_steps_per_second = 2.4e6;

/// Returns how many seconds a drag rate stays valid. Quadratic drag changes its own rate as it slows a particle.
inline double drag_rate_validity(double rate) { return 0.04 / std::clamp(rate, 1e-9, 0.04 * max_steps_per_second); }

/// An error that shows only once an emitter's particles are known. `key` names the setting at fault.
struct SettingError : Error {
    SettingError(std::string_view blamed, const std::string& fault) : Error(fault), key(blamed) {}

    std::string key;
};

}  // namespace mote
