#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <numbers>

#include "core/math/vec3.hpp"

namespace mote {

inline constexpr double pi = std::numbers::pi;
inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double largest_float = std::numeric_limits<float>::max();

/// Returns 1 if |value| is above `limit` or is NaN, and otherwise 0. It avoids a comparison, whose results baseline
/// x86-64 cannot sum in vectors.
constexpr std::uint64_t exceeds_magnitude(double value, double limit) {
    return (std::bit_cast<std::uint64_t>(limit) - (std::bit_cast<std::uint64_t>(value) << 1U >> 1U)) >> 63U;
}

/// Elementary functions made of + - * / alone. The C library picks its code by processor, so its
/// last bits differ between machines; these give the same bits everywhere, and vectorise.
namespace portable {

/// Adding this pushes a double's fraction off the end and leaves the integer in the low bits.
inline constexpr double rounding_magic = 0x1.8p52;

/// Gives what std::floor does, for which baseline x86-64 has no vector instruction.
inline double floor(double x) {
    const double shift = std::copysign(0x1p52, x);
    const double nearest = (x + shift) - shift;
    const double below = std::copysign(nearest - (nearest > x ? 1 : 0), x);
    return std::abs(x) < 0x1p52 ? below : x;
}

/// c0 + c1 x + c2 x² + …
template <class... Higher>
constexpr double polynomial(double x, double constant, Higher... higher) {
    if constexpr (sizeof...(higher) == 0) {
        return constant;
    } else {
        return constant + x * polynomial(x, higher...);
    }
}

/// (e^x − 1 − x) / x², to double precision for |x| ≤ 0.35.
constexpr double exp_phi2(double x) {
    return polynomial(x, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040, 1.0 / 40320, 1.0 / 362880,
                      1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800);
}

/// Returns e^x, with x clamped to ±700.
inline double exp(double x) {
    constexpr double ln2_high = 0x1.62e42fee00000p-1;
    constexpr double ln2_low = 0x1.a39ef35793c76p-33;
    x = min(max(x, -700.0), 700.0);
    const double shifted = x * std::numbers::log2e + rounding_magic;
    const double doublings = shifted - rounding_magic;
    const double rest = (x - doublings * ln2_high) - doublings * ln2_low;
    const auto scale = std::bit_cast<double>((std::bit_cast<std::uint64_t>(shifted) + 1023) << 52);
    return (1 + (rest + rest * rest * exp_phi2(rest))) * scale;
}

/// Returns the natural logarithm of x, which must be positive and not subnormal.
inline double log(double x) {
    // The integers are unsigned, since AVX2 can neither shift nor convert a signed 64-bit integer.
    constexpr std::uint64_t bias = 1024;
    const std::uint64_t bits = std::bit_cast<std::uint64_t>(x) + (bias << 52);
    const std::uint64_t biased = (bits - std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2)) >> 52;
    const double exponent =
        std::bit_cast<double>(std::bit_cast<std::uint64_t>(rounding_magic) + biased) - (rounding_magic + bias);
    const auto mantissa = std::bit_cast<double>(bits - (biased << 52));
    const double s = (mantissa - 1) / (mantissa + 1);
    const double atanh = s * polynomial(s * s, 1.0, 1.0 / 3, 1.0 / 5, 1.0 / 7, 1.0 / 9, 1.0 / 11, 1.0 / 13, 1.0 / 15,
                                        1.0 / 17, 1.0 / 19, 1.0 / 21);
    return 2 * atanh + exponent * std::numbers::ln2;
}

/// Requires base > 0, or base 0 and exponent > 0.
inline double pow(double base, double exponent) { return base > 0 ? exp(exponent * log(base)) : 0; }

struct SinCos {
    double sin, cos;
};

/// The angle is in whole turns, so that quarter turns are exact.
inline SinCos sin_cos_turns(double turns) {
    const double shifted = 4 * turns + rounding_magic;
    const auto quadrant = std::bit_cast<std::uint64_t>(shifted);
    const double x = (turns - (shifted - rounding_magic) / 4) * (2 * pi);
    const double sin = x * polynomial(-x * x, 1.0, 1.0 / 6, 1.0 / 120, 1.0 / 5040, 1.0 / 362880, 1.0 / 39916800,
                                      1.0 / 6227020800, 1.0 / 1307674368000);
    const double cos = polynomial(-x * x, 1.0, 1.0 / 2, 1.0 / 24, 1.0 / 720, 1.0 / 40320, 1.0 / 3628800,
                                  1.0 / 479001600, 1.0 / 87178291200, 1.0 / 20922789888000);
    // The quadrant is applied with masks, since baseline x86-64 cannot compare vectors of 64-bit integers.
    const std::uint64_t swapped = 0 - (quadrant & 1U);
    const auto turned = [&](double even, double odd) {
        const auto bits =
            (std::bit_cast<std::uint64_t>(even) & ~swapped) | (std::bit_cast<std::uint64_t>(odd) & swapped);
        return std::bit_cast<double>(bits ^ (quadrant >> 1U << 63U));
    };
    return {turned(sin, cos), turned(cos, -sin)};
}

/// Returns the sine alone, in half the time, of an angle in half turns.
inline double sin_half_turns(double half_turns) {
    const double shifted = half_turns + rounding_magic;
    const double x = (half_turns - (shifted - rounding_magic)) * pi;
    // The odd and the even terms are summed apart, so that the two sums overlap in time.
    const double x4 = (x * x) * (x * x);
    const double rising = polynomial(x4, 1.0, 1.0 / 120, 1.0 / 362880, 1.0 / 6227020800, 1.0 / 355687428096000);
    const double falling =
        polynomial(x4, 1.0 / 6, 1.0 / 5040, 1.0 / 39916800, 1.0 / 1307674368000, 1.0 / 121645100408832000.0);
    return std::bit_cast<double>(std::bit_cast<std::uint64_t>(x * (rising - x * x * falling)) ^
                                 std::bit_cast<std::uint64_t>(shifted) << 63U);
}

/// Returns the angle of (x, y) in radians, or 0 at the origin.
inline double atan2(double y, double x) {
    const double larger = max(std::abs(x), std::abs(y));
    double t = larger > 0 ? min(std::abs(x), std::abs(y)) / larger : 0;
    for (int i = 0; i < 3; ++i) t /= 1 + std::sqrt(1 + t * t);  // Each halves the angle.
    double angle = 8 * t * polynomial(-t * t, 1.0, 1.0 / 3, 1.0 / 5, 1.0 / 7, 1.0 / 9, 1.0 / 11, 1.0 / 13, 1.0 / 15);
    if (std::abs(y) > std::abs(x)) angle = pi / 2 - angle;
    return std::copysign(x < 0 ? pi - angle : angle, y);
}

inline SinCos sin_cos_degrees(double degrees) { return sin_cos_turns(degrees / 360); }

}  // namespace portable
}  // namespace mote
