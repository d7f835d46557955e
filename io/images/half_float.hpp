#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "core/simd/float4.hpp"

namespace mote {

/// Rounds four floats of at most 65504 in size to the nearest halves, with ties to even, and returns their bits.
/// Imath's conversion gives the same, but branches on each value, which is slow where a picture has grain.
inline std::array<std::uint16_t, 4> half_bits_of(Float4 values) {
    constexpr int dropped_bits = 13;
    const Int4 sign = (std::bit_cast<Int4>(values) >> 16) & 0x8000;
    const Int4 size = std::bit_cast<Int4>(values) & 0x7FFFFFFF;
    const Int4 rounding = (1 << (dropped_bits - 1)) - 1 + ((size >> dropped_bits) & 1);
    const Int4 normal = (size - ((127 - 15) << 23) + rounding) >> dropped_bits;
    // Floats just above 0.5 lie as far apart as subnormal halves, so adding that does the rounding.
    const Int4 subnormal = std::bit_cast<Int4>(std::bit_cast<Float4>(size) + 0.5F) - std::bit_cast<std::int32_t>(0.5F);
    using Bits4 = std::uint16_t __attribute__((vector_size(8)));
    return std::bit_cast<std::array<std::uint16_t, 4>>(
        __builtin_convertvector(sign | (size < std::bit_cast<std::int32_t>(0x1p-14F) ? subnormal : normal), Bits4));
}

}  // namespace mote
