#pragma once

#include <optional>
#include <vector>

#include "core/geometry/mesh/triangle_bvh.hpp"

namespace mote {

/// Inside tests for a mesh, by casting a ray. A point is inside if its winding number is not 0, so closed parts that
/// overlap are one solid.
///
/// Files wind their faces carelessly, so the winding is repaired first. Each connected part is made consistent and
/// turned outward, unless it is wound inward and lies within the bounds of another, which makes it a cavity. Where that
/// gives no closed surface, a point is inside if a ray from it crosses an odd number of faces.
class MeshInterior {
public:
    explicit MeshInterior(const TriangleMesh& mesh);

    /// Counts the edges that an odd number of triangles share, after welding coincident vertices.
    std::size_t open_edges() const { return open_edges_; }
    /// 1 if the normal of one of the mesh's triangles points out of the solid, and −1 if in. 1 for an open mesh.
    double outward(std::size_t triangle) const { return signs_[triangle]; }

    // Each query takes a BVH of the same mesh, in any pose, and a fraction of that BVH's deformation.

    bool contains(const TriangleBvh& tree, const Vec3& point, double fraction = 0) const;
    /// Whether the ray's origin is inside, as told by that ray alone. For an open mesh, that depends on the ray.
    bool starts_inside(const TriangleBvh& tree, const Ray& ray, double fraction = 0) const;
    /// Returns how far a ray goes until it leaves the solid, or nothing if it starts outside.
    std::optional<double> exit_distance(const TriangleBvh& tree, const Ray& ray, double fraction = 0) const;

private:
    /// A point at which a ray passes through the surface.
    struct Crossing {
        double distance;
        int exit_sign;  ///< 1 on the way out of a part, and −1 on the way in.
    };

    /// Returns the ray's crossings, unsorted, in a buffer that is valid until this thread's next call.
    std::vector<Crossing>& crossings(const TriangleBvh& tree, const Ray& ray, double fraction) const;
    bool is_inside(int winding_number) const { return counts_parity_ ? winding_number % 2 != 0 : winding_number != 0; }

    std::size_t open_edges_ = 0;
    std::vector<std::int8_t> signs_;
    bool counts_parity_ = false;
};

}  // namespace mote
