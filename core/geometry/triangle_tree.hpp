#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/float8.hpp"
#include "core/geometry/bounds.hpp"
#include "core/geometry/pose.hpp"
#include "core/geometry/ray.hpp"
#include "core/geometry/triangle_mesh.hpp"

namespace mote {

struct Triangle {
    std::array<Vec3, 3> corners;
    Vec3 normal;  ///< Of length 1.

    double height_of(const Vec3& point) const { return dot(normal, point - corners[0]); }
    /// In the triangle's plane, pointing inward from the edge that starts at a corner; as long as that edge.
    Vec3 inward(std::size_t edge) const { return cross(normal, corners[edge == 2 ? 0 : edge + 1] - corners[edge]); }
    /// Whether the point lies over the triangle, or within `margin` of doing so.
    bool covers(const Vec3& point, double margin) const {
        for (std::size_t edge = 0; edge < 3; ++edge) {
            const Vec3 direction = inward(edge);
            const double depth = dot(direction, point - corners[edge]);
            if (depth < 0 && square(depth) > square(margin) * length_squared(direction)) return false;
        }
        return true;
    }
};

/// A mesh placed in the world, under an eight-way bounding volume hierarchy. The boxes only find
/// candidates; every hit that counts comes from a double-precision test of the triangle itself.
class TriangleTree {
public:
    struct RayHit {
        double distance;
        std::uint32_t triangle;
    };

    /// Triangles without area are left out.
    TriangleTree(const TriangleMesh& mesh, const Pose& pose);

    const std::vector<Triangle>& triangles() const { return triangles_; }
    const Bounds& bounds() const { return bounds_; }

    /// Replaces `found` with every triangle that may come within `reach`, per axis, of a segment.
    void near_segment(const Vec3& from, const Vec3& to, const Vec3& reach, std::vector<std::uint32_t>& found) const;

    /// The nearest hit between 0 and `limit`; with `any`, the first that is found.
    std::optional<RayHit> intersect(const Ray& ray, double limit, bool any = false) const;

    /// Whether the ray passes through the surface an odd number of times: from inside, if it is closed.
    bool crosses_oddly(Ray ray) const;

private:
    /// Eight children's boxes, relative to the middle of the mesh.
    struct Node {
        Vec3x8 centre, half_size;
    };
    class Probe;

    void build(std::vector<Bounds> boxes);

    std::vector<Triangle> triangles_;
    /// Child j of node i is node 8i + j of the level before, or that triangle at level 0.
    std::vector<std::vector<Node>> levels_;
    Bounds bounds_;
};

}  // namespace mote
