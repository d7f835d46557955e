#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/vec3.hpp"

namespace mote {

struct TriangleMesh {
    std::vector<Vec3> vertices;
    std::vector<std::array<std::uint32_t, 3>> triangles;

    /// Splits a face, which may be concave, into triangles that keep its winding.
    void add_polygon(std::span<const std::uint32_t> corners);

    /// The cube from −1 to 1, anticlockwise from outside.
    static TriangleMesh cube();
};

}  // namespace mote
