#pragma once

// What the solvers of springs and of matter share.

#include <algorithm>

#include "core/error.hpp"

namespace mote {

/// No solver divides a second into more steps than this: 100,000 a frame at 24 a second.
inline constexpr double max_steps_per_second = 2.4e6;

/// Quadratic drag changes its own rate as it slows a particle, so a rate that was read holds only this long.
inline double drag_rate_validity(double rate) { return 0.04 / std::clamp(rate, 1e-9, 0.04 * max_steps_per_second); }

/// A fault that only shows once an emitter's particles are known, and the setting to blame.
struct SettingError : Error {
    SettingError(std::string_view blamed, const std::string& fault) : Error(fault), key(blamed) {}

    std::string key;
};

}  // namespace mote
