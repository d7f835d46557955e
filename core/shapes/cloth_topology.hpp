#pragma once

#include "core/geometry/mesh/triangle_mesh.hpp"

namespace mote {

/// The edges and triangles that connect the points of a line, a grid or a mesh, from which springs are made.
struct ClothTopology {
    using Edge = std::array<std::uint32_t, 2>;

    std::vector<Edge> edges;
    std::vector<Edge> shears;  ///< The diagonals of a grid.
    std::vector<Edge> bends;   ///< Each bending edge skips a point, or crosses an edge.
    /// The points and their triangles. A line has only points.
    TriangleMesh mesh;
    /// Tearing is recorded in a 32-bit mask at each triangle's first corner. This is the triangle's
    /// bit there.
    std::vector<std::uint8_t> tear_bits;

    static ClothTopology of_line(std::span<const Vec3> points);
    /// Connects a grid of points in which X runs fastest.
    static ClothTopology of_grid(std::span<const Vec3> points, std::uint32_t columns);
    /// Connects a mesh's vertices, welding those that coincide.
    static ClothTopology of_mesh(const TriangleMesh& source);
};

}  // namespace mote
