#pragma once

#include <array>
#include <cstdint>

#include "core/math/hash.hpp"

namespace mote {

/// Generates low-discrepancy 2D points for one pixel's samples: the first two dimensions of Sobol's sequence, shuffled
/// and scrambled anew for each pair of dimensions (Burley 2020, "Practical hash-based Owen scrambling"). The pattern is
/// the same on every frame, so still objects do not shimmer.
class PixelSampler {
public:
    PixelSampler(int x, int y, int sample)
        : seed_(mix_bits(mix_bits(static_cast<std::uint32_t>(x)) + static_cast<std::uint32_t>(y))),
          reversed_sample_(reverse_bits(static_cast<std::uint32_t>(sample))) {}

    /// Returns the sample's next two dimensions, which are decorrelated from the earlier ones.
    std::array<double, 2> next_2d() {
        seed_ = mix_bits(seed_ + 0x9E3779B9U);
        const std::uint32_t index = reverse_bits(laine_karras_permutation(reversed_sample_, seed_));
        const auto unit = [](std::uint32_t bits) { return (reverse_bits(bits) + 0.5) * 0x1p-32; };
        return {unit(laine_karras_permutation(index, seed_ * 0x2C1B3C6DU + 1)),
                unit(laine_karras_permutation(sobol_second_dimension(index), seed_ * 0x297A2D39U + 2))};
    }

private:
    static std::uint32_t reverse_bits(std::uint32_t bits) {
        bits = (bits >> 1U & 0x55555555U) | (bits & 0x55555555U) << 1U;
        bits = (bits >> 2U & 0x33333333U) | (bits & 0x33333333U) << 2U;
        bits = (bits >> 4U & 0x0F0F0F0FU) | (bits & 0x0F0F0F0FU) << 4U;
        return __builtin_bswap32(bits);
    }

    /// Sobol's second dimension, with its bits reversed: a product with Pascal's triangle, mod 2.
    static std::uint32_t sobol_second_dimension(std::uint32_t bits) {
        bits ^= (bits & 0xAAAAAAAAU) >> 1U;
        bits ^= (bits & 0xCCCCCCCCU) >> 2U;
        bits ^= (bits & 0xF0F0F0F0U) >> 4U;
        bits ^= (bits & 0xFF00FF00U) >> 8U;
        return bits ^ bits >> 16U;
    }

    /// Flips each bit by a hash of those below it (Laine and Karras 2011).
    static std::uint32_t laine_karras_permutation(std::uint32_t bits, std::uint32_t seed) {
        bits += seed;
        for (const std::uint32_t factor : {0x6C50B47CU, 0xB82F1E52U, 0xC7AFE638U, 0x8D22F6E6U}) bits ^= bits * factor;
        return bits;
    }

    std::uint32_t seed_;
    std::uint32_t reversed_sample_;
};

}  // namespace mote
