#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "core/math/hash.hpp"

namespace mote {

/// Generates low-discrepancy 2D points for one pixel's samples: the first two dimensions of Sobol's sequence, shuffled
/// and scrambled anew for each pair of dimensions (Burley 2020, "Practical hash-based Owen scrambling"). The pixels of
/// a block of 8 × 8 share one sequence in Z order, so that neighbours' errors cancel (Ahmed and Wonka 2020,
/// "Screen-space blue-noise diffusion of Monte Carlo sampling error via hierarchical ordering of pixels").
class PixelSampler {
public:
    /// Makes the sampler of one of a pixel's `count` samples.
    PixelSampler(int x, int y, int sample, int count, std::uint32_t seed)
        : PixelSampler(
              mix_bits(mix_bits(seed + static_cast<std::uint32_t>(x >> 3)) + static_cast<std::uint32_t>(y >> 3)),
              static_cast<std::uint32_t>((interleaved(x) | interleaved(y) << 1) * count + sample)) {}

    /// Makes the sampler of one point of a sequence that belongs to no pixel.
    PixelSampler(std::uint32_t sequence, std::uint32_t index)
        : sequence_(sequence),
          reversed_sample_(reverse_bits(index)),
          state_(std::uint64_t{mix_bits(sequence + 1)} << 32U | mix_bits(index ^ sequence)) {}

    /// Returns the sample's next two dimensions, which are decorrelated from the earlier ones. Deep in a path, where
    /// stratification no longer helps, they are plain random numbers.
    std::array<double, 2> next_2d() {
        if (next_dimension_ < stratified_dimensions) return stratified_2d(next_dimension_++);
        const double first = next_random();
        return {first, next_random()};
    }

    double next_1d() {
        return next_dimension_ < stratified_dimensions ? stratified_1d(next_dimension_++) : next_random();
    }

    /// Returns dimensions that are set aside for one purpose. They stay stratified among a pixel's samples, however
    /// many others each has taken before.
    std::array<double, 2> reserved_2d(std::uint32_t purpose) const {
        return stratified_2d(stratified_dimensions + purpose);
    }
    double reserved_1d(std::uint32_t purpose) const { return stratified_1d(stratified_dimensions + purpose); }

    /// Returns the sampler of one of several rays into which this sample splits. Their reserved dimensions are
    /// stratified together with those of the pixel's other samples.
    PixelSampler split(int part, int parts) const {
        return {sequence_,
                reverse_bits(reversed_sample_) * static_cast<std::uint32_t>(parts) + static_cast<std::uint32_t>(part)};
    }

    /// Makes `next_1d` and `next_2d` plain random numbers from now on.
    void end_stratification() { next_dimension_ = stratified_dimensions; }

    /// Returns random bits that take up no dimension (O'Neill 2014, PCG-XSH-RR).
    std::uint32_t next_bits() {
        state_ = state_ * 6364136223846793005U + 1442695040888963407U;
        return std::rotr(static_cast<std::uint32_t>((state_ ^ state_ >> 18U) >> 27U), static_cast<int>(state_ >> 59U));
    }
    double next_random() { return (next_bits() + 0.5) * 0x1p-32; }

private:
    static constexpr std::uint32_t stratified_dimensions = 12;

    static int interleaved(int coordinate) { return (coordinate & 1) | (coordinate & 2) << 1 | (coordinate & 4) << 2; }
    static double to_unit(std::uint32_t reversed) { return (reverse_bits(reversed) + 0.5) * 0x1p-32; }

    std::uint32_t seed_of(std::uint32_t dimension) const { return mix_bits(sequence_ + (dimension + 1) * 0x9E3779B9U); }
    std::uint32_t shuffled_index(std::uint32_t seed) const {
        return reverse_bits(laine_karras_permutation(reversed_sample_, seed));
    }

    double stratified_1d(std::uint32_t dimension) const {
        const std::uint32_t seed = seed_of(dimension);
        return to_unit(laine_karras_permutation(shuffled_index(seed), seed * 0x2C1B3C6DU + 1));
    }

    std::array<double, 2> stratified_2d(std::uint32_t dimension) const {
        const std::uint32_t seed = seed_of(dimension);
        const std::uint32_t index = shuffled_index(seed);
        return {to_unit(laine_karras_permutation(index, seed * 0x2C1B3C6DU + 1)),
                to_unit(laine_karras_permutation(sobol_second_dimension(index), seed * 0x297A2D39U + 2))};
    }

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

    std::uint32_t sequence_;
    std::uint32_t reversed_sample_;
    std::uint64_t state_;
    std::uint32_t next_dimension_ = 0;
};

}  // namespace mote
