#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/math/vec3.hpp"
#include "core/simd/kernel.hpp"

namespace mote {

/// Particles advance in blocks of this many. A block's working set fits the first-level cache,
/// and the size is no power of two, which would map all its arrays to the same cache sets.
inline constexpr std::size_t block_size = 224;

/// One value for each particle ("lane") of a block. Aligned so that no AVX-512 load spans two cache lines.
template <class T>
struct alignas(alignof(T) > 1 ? 64 : 32) Lanes : std::array<T, block_size> {};

/// Vectors as a structure of three arrays.
template <class Array>
struct Vec3Array {
    using Value = Vector3<typename Array::value_type>;

    Array x, y, z;

    Value operator[](std::size_t i) const { return {x[i], y[i], z[i]}; }
    void set(std::size_t i, const Value& value) {
        x[i] = value.x;
        y[i] = value.y;
        z[i] = value.z;
    }
    void add(std::size_t i, const Value& value) { set(i, (*this)[i] + value); }
    Array& axis(int index) { return index == 0 ? x : (index == 1 ? y : z); }
    const Array& axis(int index) const { return index == 0 ? x : (index == 1 ? y : z); }
};

using Vec3Lanes = Vec3Array<Lanes<double>>;

/// A half-open range of lanes in a block.
struct LaneRange {
    std::size_t begin = 0;
    std::size_t end = 0;

    std::size_t size() const { return end - begin; }
    bool empty() const { return begin == end; }
};

/// A flag, 0 or 1, for each lane.
using LaneFlags = Lanes<std::uint8_t>;

/// Sets the flags of the lanes whose `margin` is below 0. Kernels flag by way of floats: narrowing doubles to bytes in
/// one loop runs out of registers, and does not vectorise at all on baseline x86-64.
inline void flag_negative(const Lanes<float>& margin, LaneRange lanes, LaneFlags& flags) {
    MOTE_IVDEP
    for (std::size_t i = lanes.begin; i < lanes.end; ++i) flags[i] |= static_cast<std::uint8_t>(margin[i] < 0);
}

/// Calls `visit(lane)` for each flag that is set. They are first packed into bits, since a branch on each
/// would be mispredicted.
template <class Visit>
void for_each_flagged(const LaneFlags& flags, LaneRange lanes, Visit visit) {
    constexpr std::size_t group = 56;
    static_assert(block_size % group == 0 && std::endian::native == std::endian::little);
    for (std::size_t first = lanes.begin / group * group; first < lanes.end; first += group) {
        std::uint64_t bits = 0;
        for (std::size_t i = 0; i < group; i += 8) {
            std::uint64_t eight = 0;
            std::memcpy(&eight, &flags[first + i], sizeof eight);
            bits |= ((eight & 0x0101010101010101U) * 0x0102040810204080U) >> 56U << i;
        }
        for (; bits != 0; bits &= bits - 1) {
            const std::size_t lane = first + static_cast<std::size_t>(std::countr_zero(bits));
            if (lane >= lanes.begin && lane < lanes.end) visit(lane);
        }
    }
}

/// The positions and velocities of a block's particles. They are doubles, because a float position 1 km from the origin
/// cannot take a step of a few centimetres a second.
struct MotionState {
    Vec3Lanes position, velocity;

    void copy_lane(std::size_t to, const MotionState& source, std::size_t from) {
        position.set(to, source.position[from]);
        velocity.set(to, source.velocity[from]);
    }
};

}  // namespace mote
