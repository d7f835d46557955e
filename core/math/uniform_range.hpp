#pragma once

#include <array>

#include "core/math/color.hpp"
#include "core/math/vec3.hpp"

namespace mote {

/// A value drawn for each particle, evenly between two others.
template <class T>
struct UniformRange {
    T low;
    T high;

    static constexpr UniformRange exactly(const T& value) { return {value, value}; }
    bool is_random() const { return !(low == high); }
};

using RandomSample = std::array<double, 4>;

inline double sample_uniform(const UniformRange<double>& range, const RandomSample& random_sample) {
    return lerp(range.low, range.high, random_sample[0]);
}

/// Each component has its own draw.
inline Vec3 sample_uniform(const UniformRange<Vec3>& range, const RandomSample& random_sample) {
    return lerp(range.low, range.high, Vec3{random_sample[0], random_sample[1], random_sample[2]});
}

/// One draw, so that the colour lies on the line between the two.
inline Color sample_uniform(const UniformRange<Color>& range, const RandomSample& random_sample) {
    return {lerp(range.low.rgb, range.high.rgb, random_sample[0])};
}

}  // namespace mote
