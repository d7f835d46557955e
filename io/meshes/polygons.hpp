#pragma once

#include "core/geometry/mesh/triangle_mesh.hpp"

namespace mote {

/// The faces of a mesh, as most formats list them.
struct Polygons {
    std::vector<std::int32_t> counts;   ///< How many corners each has.
    std::vector<std::int32_t> indices;  ///< The vertex of each corner.
    std::vector<Uv> uvs{};              ///< For each corner, or empty.
    bool is_clockwise = false;

    /// Adds the vertices to `mesh`, and the faces as anticlockwise triangles. Throws Error if the lists do not agree.
    void add_to(TriangleMesh& mesh, std::span<const Vec3> vertices) const;
    /// Adds other faces, whose vertices start at `first_vertex`.
    void append(const Polygons& other, std::size_t first_vertex, bool is_mirrored);
    /// Removes the faces with these numbers.
    void remove_faces(std::vector<std::int32_t> numbers);
    /// Sets the UVs from `width` numbers for each corner or for each vertex, which `lookup` picks if it is not empty.
    /// Numbers that do not fit the faces give none.
    void set_uvs(std::span<const double> numbers, std::size_t width, std::span<const std::int32_t> lookup,
                 bool is_per_vertex);
};

}  // namespace mote
