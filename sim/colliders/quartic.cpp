#include "sim/colliders/quartic.hpp"

#include "core/roots.hpp"

namespace mote {
namespace {

/// Where a quartic that never rises comes down to 0.
double falling_root(const Quartic& c) {
    if (c[0] <= 0) return 0;
    const auto depth = [&](double u) {
        Quartic level = c;
        for (std::size_t count = 4; count > 1; --count) {
            for (std::size_t i = 0; i < count; ++i) level[i] = mix(level[i], level[i + 1], u);
        }
        return ValueAndSlope{-mix(level[0], level[1], u), 4 * (level[0] - level[1])};
    };
    return rising_root(depth, 0, 1, c[0] / (c[0] - c[4]), 1e-14);
}

}  // namespace

double first_fall(const Quartic& c, double tolerance, int depth) {
    if (!(std::ranges::min(c) < -tolerance)) return never;
    const auto rises = [&](double a, double b) { return b > a + tolerance / 8; };
    if (depth == 40 || std::ranges::adjacent_find(c, rises) == c.end()) return c[4] < 0 ? falling_root(c) : never;

    Quartic first{};
    Quartic second = c;
    for (std::size_t count = 5; count > 0; --count) {
        first[5 - count] = second[0];
        for (std::size_t i = 0; i + 1 < count; ++i) second[i] = (second[i] + second[i + 1]) / 2;
    }
    const double u = first_fall(first, tolerance, depth + 1);
    return u != never ? u / 2 : (1 + first_fall(second, tolerance, depth + 1)) / 2;
}

}  // namespace mote
