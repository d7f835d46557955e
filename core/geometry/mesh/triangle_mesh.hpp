#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/math/vec3.hpp"

namespace mote {

using Uv = std::array<float, 2>;

/// A mesh as it is written out.
struct ShadedMesh {
    struct Vertex {
        Vec3f position, normal, velocity, color;
    };

    std::vector<Vertex> vertices;
    std::vector<std::array<std::uint32_t, 3>> triangles;
    std::vector<std::array<Uv, 3>> uvs{};  ///< For the corners of each triangle, or empty.
};

struct TriangleMesh {
    std::vector<Vec3> vertices;
    std::vector<std::array<std::uint32_t, 3>> triangles;

    /// For the corners of each triangle; empty if no face has any. Those of a face without are all 0.
    std::vector<std::array<Uv, 3>> uvs{};

    /// A hash of the faces before they were split, since the splitting depends on their shape.
    std::uint64_t faces_hash = 0;

    /// Splitting a face takes time that grows with the square of its corners, or worse.
    static constexpr std::size_t max_polygon_vertices = 10000;

    /// Splits a face, which may be concave, into triangles that keep its winding.
    void add_polygon(std::span<const std::uint32_t> corners, std::span<const Uv> corner_uvs = {});

    bool has_area() const;
    bool has_topology_of(const TriangleMesh& other) const {
        return vertices.size() == other.vertices.size() && triangles.size() == other.triangles.size() &&
               faces_hash == other.faces_hash;
    }

    /// The cube from −1 to 1, anticlockwise from outside.
    static TriangleMesh cube();
};

}  // namespace mote
