#pragma once

#include <algorithm>

#include "tests/support/support.hpp"

namespace mote::test {

inline std::string lump(const std::string& size, const std::string& position, double spacing, const std::string& rest) {
    return fmt::format("{{shape: {{type: box, size: [{}]}}, position: [{}], fill: {{spacing: {}}}, {}}}", size,
                       position, spacing, rest);
}

/// A floor, a wall at x = 0 and two smooth side walls.
inline std::string channel(double depth, double friction = 0) {
    return fmt::format(
        "planes: {{floor: {{friction: {}}}, back: {{normal: [1, 0, 0]}}, near: {{normal: [0, 0, 1]}}, far: {{point: "
        "[0, 0, {}], normal: [0, 0, -1]}}}}\n",
        friction, depth);
}

inline double quantile(const Frame& frame, int axis, double share) {
    std::vector<float> values;
    for (const Vec3f& position : frame.position) values.push_back(position[axis]);
    std::ranges::sort(values);
    return values.at(static_cast<std::size_t>(share * static_cast<double>(values.size() - 1)));
}

inline Vec3 average(std::span<const Vec3f> vectors) {
    Vec3 sum{};
    for (const Vec3f& vector : vectors) sum += vector.as<double>();
    return sum / static_cast<double>(vectors.size());
}

inline double top_speed(const Frame& frame) {
    double most = 0;
    for (const Vec3f& velocity : frame.velocity) most = max<double>(most, length(velocity));
    return most;
}

}  // namespace mote::test
