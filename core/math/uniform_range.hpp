#pragma once

#include <array>

#include "core/math/color.hpp"
#include "core/math/vec3.hpp"

namespace mote {

/// A uniform distribution between two values, sampled once for each particle.
template <class T>
struct UniformRange {
    T low;
    T high;

    static constexpr UniformRange exactly(const T& value) { return {value, value}; }
    bool is_random() const { return !(low == high); }
};

/// Four independent random numbers, uniform in (0, 1).
using RandomSample = std::array<double, 4>;

inline double sample_uniform(const UniformRange<double>& range, const RandomSample& random_sample) {
    return lerp(range.low, range.high, random_sample[0]);
}

/// Each component uses its own random number.
inline Vec3 sample_uniform(const UniformRange<Vec3>& range, const RandomSample& random_sample) {
    return lerp(range.low, range.high, Vec3{random_sample[0], random_sample[1], random_sample[2]});
}

/// All channels use one random number, so that the colour lies on the line between the two.
inline Color sample_uniform(const UniformRange<Color>& range, const RandomSample& random_sample) {
    return {lerp(range.low.rgb, range.high.rgb, random_sample[0])};
}

}  // namespace mote
