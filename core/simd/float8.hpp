#pragma once

#include <cstdint>

#include "core/math/vec3.hpp"
#include "core/simd/float4.hpp"

namespace mote {

/// Eight floats, for kernels that branch on a whole packet and so cannot be plain loops. The width
/// is the same in every clone, which keeps sums in one order. The reduced alignment lets code
/// built for any instruction set allocate them; a template argument would lose it, so
/// containers hold them inside a struct.
using Float8 = float __attribute__((vector_size(32), aligned(16)));
using Int8 = std::int32_t __attribute__((vector_size(32), aligned(16)));

/// Broadcasts by a shuffle of four lanes, since in a MOTE_KERNEL clone GCC would fill any list of eight lane by lane.
inline Float8 broadcast(float value) {
    const Float4 one{value};
    return __builtin_shufflevector(one, one, 0, 0, 0, 0, 0, 0, 0, 0);
}
inline Float8 concat(Float4 low, Float4 high) { return __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7); }
inline Float4 low_half(Float8 a) { return __builtin_shufflevector(a, a, 0, 1, 2, 3); }
inline Float4 high_half(Float8 a) { return __builtin_shufflevector(a, a, 4, 5, 6, 7); }
inline Float8 lane_indices() { return Float8{0, 1, 2, 3, 4, 5, 6, 7}; }
inline Float8 min(Float8 a, Float8 b) { return a < b ? a : b; }
inline Float8 max(Float8 a, Float8 b) { return a > b ? a : b; }
inline Float8 abs(Float8 a) { return max(a, -a); }
inline Float8 square_root(Float8 a) {
    Float8 roots{};
    for (int lane = 0; lane < 8; ++lane) roots[lane] = std::sqrt(a[lane]);
    return roots;
}

/// Eight float vectors as a structure of arrays.
struct Vec3x8 {
    Float8 x, y, z;

    Vec3f lane(int i) const { return {x[i], y[i], z[i]}; }
    void set_lane(int i, const Vec3f& value) {
        x[i] = value.x;
        y[i] = value.y;
        z[i] = value.z;
    }
    friend Vec3x8 operator+(const Vec3x8& a, const Vec3x8& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend Vec3x8 operator-(const Vec3x8& a, const Vec3x8& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend Vec3x8 operator*(const Vec3x8& a, const Vec3x8& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
    friend Vec3x8 operator*(const Vec3x8& a, Float8 s) { return {a.x * s, a.y * s, a.z * s}; }
};

inline Vec3x8 broadcast(const Vec3f& v) { return {broadcast(v.x), broadcast(v.y), broadcast(v.z)}; }
inline Float8 dot(const Vec3x8& a, const Vec3x8& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Vec3x8 min(const Vec3x8& a, const Vec3x8& b) { return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)}; }
inline Vec3x8 max(const Vec3x8& a, const Vec3x8& b) { return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)}; }
inline Vec3x8 abs(const Vec3x8& a) { return {abs(a.x), abs(a.y), abs(a.z)}; }

inline float sum(Float8 a) {
    a += __builtin_shufflevector(a, a, 4, 5, 6, 7, 0, 1, 2, 3);
    a += __builtin_shufflevector(a, a, 2, 3, 0, 1, 6, 7, 4, 5);
    return a[0] + a[1];
}
inline Vec3f sum(const Vec3x8& a) { return {sum(a.x), sum(a.y), sum(a.z)}; }

/// Bit i is set where lane i of a comparison is true.
inline unsigned movemask(Int8 comparison) {
#if defined(__x86_64__)
    // The mask is taken by halves, because every clone has the four-wide instruction.
    const auto signs = __builtin_bit_cast(Float8, comparison);
    return static_cast<unsigned>(__builtin_ia32_movmskps(__builtin_shufflevector(signs, signs, 0, 1, 2, 3)) |
                                 __builtin_ia32_movmskps(__builtin_shufflevector(signs, signs, 4, 5, 6, 7)) << 4);
#else
    unsigned bits = 0;
    for (int lane = 0; lane < 8; ++lane) bits |= comparison[lane] != 0 ? 1U << lane : 0;
    return bits;
#endif
}

/// Removes the lowest set bit and returns its lane.
inline int pop_lowest_lane(unsigned& bits) {
    const int lane = __builtin_ctz(bits);
    bits &= bits - 1;
    return lane;
}

}  // namespace mote
