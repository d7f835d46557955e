#pragma once

#include <cstdint>
#include <cstring>

#include "core/math/vec3.hpp"

namespace mote {

/// A SIMD vector of four floats, which every x86-64 processor supports. It mostly holds a colour and its alpha.
using Float4 = float __attribute__((vector_size(16)));

using Int4 = std::int32_t __attribute__((vector_size(16)));

inline Float4 splat(float value) { return Float4{value, value, value, value}; }
inline Float4 min(Float4 a, Float4 b) { return a < b ? a : b; }
inline Float4 max(Float4 a, Float4 b) { return a > b ? a : b; }
inline Float4 abs(Float4 a) { return max(a, -a); }

inline Float4 with_alpha(const Vec3f& rgb, float alpha) { return Float4{rgb.x, rgb.y, rgb.z, alpha}; }
inline Vec3f rgb_of(Float4 color) { return {color[0], color[1], color[2]}; }

/// Reads a vector of lanes from memory of any alignment.
template <class Packet>
Packet load_packet(const void* first) {
    Packet values{};
    std::memcpy(&values, first, sizeof values);
    return values;
}

template <class Packet>
void store_packet(void* first, Packet values) {
    std::memcpy(first, &values, sizeof values);
}

}  // namespace mote
