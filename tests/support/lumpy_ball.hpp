#pragma once

#include <cmath>

#include "tests/support/support.hpp"

namespace mote::test {

/// A closed, lumpy ball of radius 1 ± 0.23, with slivers at its poles. It ripples by `ripple` as time passes.
inline std::string lumpy_ball(double time, double ripple, int rings = 16, int sectors = 32) {
    std::string text;
    const auto add = [&](const Vec3& way) {
        const Vec3 point = way * (1 + 0.15 * std::sin(5 * way.x + 1) * std::cos(4 * way.z) +
                                  ripple * std::sin(3 * way.y + 4 * way.x + 6 * time));
        text += fmt::format("v {:.7f} {:.7f} {:.7f}\n", point.x, point.y, point.z);
    };
    add({0, 1, 0});
    for (int i = 1; i < rings; ++i) {
        const double out = std::sin(pi * i / rings);
        for (int j = 0; j < sectors; ++j)
            add({out * std::cos(2 * pi * j / sectors), std::cos(pi * i / rings), out * std::sin(2 * pi * j / sectors)});
    }
    add({0, -1, 0});
    const auto at = [&](int i, int j) { return 2 + (i - 1) * sectors + j % sectors; };
    for (int j = 0; j < sectors; ++j) {
        text += fmt::format("f 1 {} {}\nf {} {} {}\n", at(1, j + 1), at(1, j), at(rings, 0), at(rings - 1, j),
                            at(rings - 1, j + 1));
        for (int i = 1; i < rings - 1; ++i)
            text +=
                fmt::format("f {0} {1} {2}\nf {0} {2} {3}\n", at(i, j), at(i, j + 1), at(i + 1, j + 1), at(i + 1, j));
    }
    return text;
}

inline std::ptrdiff_t count_beyond(const Frame& frame, const Vec3& centre, double radius) {
    return std::ranges::count_if(
        frame.position, [&](const Vec3f& position) { return length(position.as<double>() - centre) > radius; });
}

}  // namespace mote::test
