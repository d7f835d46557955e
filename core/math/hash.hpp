#pragma once

#include <cstdint>

namespace mote {

/// Mixes 32 bits, cheaply enough for the innermost loops of noise and sampling.
constexpr std::uint32_t mix_bits(std::uint32_t bits) {
    bits = (bits ^ (bits >> 16U)) * 0x21F0AAADU;
    bits = (bits ^ (bits >> 15U)) * 0x735A2D97U;
    return bits ^ (bits >> 15U);
}

}  // namespace mote
