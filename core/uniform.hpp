#pragma once

#include <array>

#include "core/color.hpp"
#include "core/vec3.hpp"

namespace mote {

/// A value drawn for each particle, evenly between two others.
template <class T>
struct Uniform {
    T low;
    T high;

    static constexpr Uniform exactly(const T& value) { return {value, value}; }
    bool is_random() const { return !(low == high); }
};

using Dice = std::array<double, 4>;

inline double pick(const Uniform<double>& range, const Dice& dice) { return mix(range.low, range.high, dice[0]); }

/// Each component has its own draw.
inline Vec3 pick(const Uniform<Vec3>& range, const Dice& dice) {
    return mix(range.low, range.high, Vec3{dice[0], dice[1], dice[2]});
}

/// One draw, so that the colour lies on the line between the two.
inline Color pick(const Uniform<Color>& range, const Dice& dice) {
    return {mix(range.low.rgb, range.high.rgb, dice[0])};
}

}  // namespace mote
