#include "sim/colliders/quartic.hpp"

#include "core/math/root_finding.hpp"

namespace mote {
namespace {

/// The u at which a non-increasing quartic falls to 0.
double falling_root(const Quartic& c) {
    if (c[0] <= 0) return 0;
    const auto depth = [&](double u) {
        Quartic level = c;
        for (std::size_t count = 4; count > 1; --count) {
            for (std::size_t i = 0; i < count; ++i) level[i] = lerp(level[i], level[i + 1], u);
        }
        return ValueAndSlope{-lerp(level[0], level[1], u), 4 * (level[0] - level[1])};
    };
    return newton_bisection(depth, 0, 1, c[0] / (c[0] - c[4]), 1e-14);
}

}  // namespace

double first_crossing(const Quartic& c, double tolerance, int depth) {
    if (!(std::ranges::min(c) < -tolerance)) return no_hit;
    const auto rises = [&](double a, double b) { return b > a + tolerance / 8; };
    if (depth == 40 || std::ranges::adjacent_find(c, rises) == c.end()) return c[4] < 0 ? falling_root(c) : no_hit;

    Quartic first{};
    Quartic second = c;
    for (std::size_t count = 5; count > 0; --count) {
        first[5 - count] = second[0];
        for (std::size_t i = 0; i + 1 < count; ++i) second[i] = (second[i] + second[i + 1]) / 2;
    }
    const double u = first_crossing(first, tolerance, depth + 1);
    return u != no_hit ? u / 2 : (1 + first_crossing(second, tolerance, depth + 1)) / 2;
}

}  // namespace mote
