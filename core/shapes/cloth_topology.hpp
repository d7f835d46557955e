#pragma once

#include "core/geometry/mesh/triangle_mesh.hpp"

namespace mote {

/// How the points of a line, a grid or a mesh hang together.
struct ClothTopology {
    using Edge = std::array<std::uint32_t, 2>;

    std::vector<Edge> edges;
    std::vector<Edge> shears;  ///< The diagonals of a grid.
    std::vector<Edge> bends;   ///< Each skips a point, or crosses an edge.
    /// Of a line, only the points.
    TriangleMesh mesh;
    /// Tearing is recorded in a 32-bit mask at each triangle's first corner. This is the triangle's
    /// bit there.
    std::vector<std::uint8_t> tear_bits;

    static ClothTopology of_line(std::span<const Vec3> points);
    /// X runs fastest.
    static ClothTopology of_grid(std::span<const Vec3> points, std::uint32_t columns);
    /// Vertices in one place become one point.
    static ClothTopology of_mesh(const TriangleMesh& source);
};

}  // namespace mote
