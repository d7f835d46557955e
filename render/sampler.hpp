#pragma once

#include <array>
#include <cstdint>

#include "core/hash.hpp"

namespace mote {

/// Well-spread pairs of numbers for one pixel's samples: the first two dimensions of Sobol's
/// sequence, shuffled and scrambled anew for each use (Burley 2020, "Practical hash-based Owen
/// scrambling"). The pattern is the same on every frame, so still things do not shimmer.
class PixelSampler {
public:
    PixelSampler(int x, int y, int sample)
        : seed_(scramble(scramble(static_cast<std::uint32_t>(x)) + static_cast<std::uint32_t>(y))),
          reversed_sample_(reversed(static_cast<std::uint32_t>(sample))) {}

    /// Each call is a new, independent use.
    std::array<double, 2> next_pair() {
        seed_ = scramble(seed_ + 0x9E3779B9U);
        const std::uint32_t index = reversed(permute(reversed_sample_, seed_));
        const auto unit = [](std::uint32_t bits) { return (reversed(bits) + 0.5) * 0x1p-32; };
        return {unit(permute(index, seed_ * 0x2C1B3C6DU + 1)), unit(permute(pascal(index), seed_ * 0x297A2D39U + 2))};
    }

private:
    static std::uint32_t reversed(std::uint32_t bits) {
        bits = (bits >> 1U & 0x55555555U) | (bits & 0x55555555U) << 1U;
        bits = (bits >> 2U & 0x33333333U) | (bits & 0x33333333U) << 2U;
        bits = (bits >> 4U & 0x0F0F0F0FU) | (bits & 0x0F0F0F0FU) << 4U;
        return __builtin_bswap32(bits);
    }

    /// Sobol's second dimension, with its bits reversed: a product with Pascal's triangle, mod 2.
    static std::uint32_t pascal(std::uint32_t bits) {
        bits ^= (bits & 0xAAAAAAAAU) >> 1U;
        bits ^= (bits & 0xCCCCCCCCU) >> 2U;
        bits ^= (bits & 0xF0F0F0F0U) >> 4U;
        bits ^= (bits & 0xFF00FF00U) >> 8U;
        return bits ^ bits >> 16U;
    }

    /// Flips each bit by a hash of those below it (Laine and Karras 2011).
    static std::uint32_t permute(std::uint32_t bits, std::uint32_t seed) {
        bits += seed;
        for (const std::uint32_t factor : {0x6C50B47CU, 0xB82F1E52U, 0xC7AFE638U, 0x8D22F6E6U}) bits ^= bits * factor;
        return bits;
    }

    std::uint32_t seed_;
    std::uint32_t reversed_sample_;
};

}  // namespace mote
