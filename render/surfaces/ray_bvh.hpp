#pragma once

#include <cstdint>
#include <optional>

#include "core/geometry/bounds.hpp"
#include "core/geometry/mesh/triangle_mesh.hpp"
#include "core/geometry/ray.hpp"
#include "core/geometry/triangle.hpp"
#include "core/runtime/buffer.hpp"
#include "core/simd/float8.hpp"

namespace mote {

/// An 8-wide bounding volume hierarchy over a mesh whose vertices move at their velocities. It serves only rays, which
/// traverse it in half the time of a `TriangleBvh`. Eight boxes, or in a leaf eight triangles, are tested at once in
/// single precision; every reported hit comes from a double-precision test.
class RayBvh {
public:
    struct Hit {
        double distance;
        std::uint32_t triangle;  ///< The triangle's index in the mesh.
    };

    /// The hierarchy is valid for times within `half_shutter` of 0. The mesh must outlive it.
    RayBvh(const ShadedMesh& mesh, float half_shutter);

    /// Returns the nearest hit between 0 and `limit` or, with `any_hit`, the first that is found.
    std::optional<Hit> intersect(const Ray& ray, double limit, float time, bool any_hit) const;
    Triangle triangle(std::uint32_t index, float time) const;

private:
    /// One coordinate of eight boxes or vertices: its value at time 0, relative to `centre_`, and its rate per second.
    struct MovingCoordinate {
        Float8 value, rate;
    };
    /// An inner node, with the moving boxes of up to eight children.
    struct alignas(64) Node {
        std::array<MovingCoordinate, 6> sides;  ///< The low and high planes along X, then Y and Z.
        std::array<std::uint32_t, 8> children;
        unsigned lanes;  ///< A bit is set for each child that exists.
    };
    /// Up to eight moving triangles, with their indices and those of their vertices in the mesh.
    struct alignas(64) Leaf {
        std::array<std::array<MovingCoordinate, 3>, 3> corners;  ///< The indices are the axis and then the corner.
        std::array<std::uint32_t, 8> triangles;
        std::array<std::array<std::uint32_t, 3>, 8> vertices;
    };
    static constexpr std::uint32_t leaf_bit = 1U << 31U;
    static constexpr std::uint32_t no_triangle = ~0U;
    /// Below the SAH levels, median splits at least halve the triangles at each level, so traversal needs only a small
    /// stack.
    static constexpr int sah_levels = 16;
    static constexpr std::size_t max_depth = sah_levels + 30;
    /// A bound on the rounding error of a single-precision test, relative to the largest coordinate.
    static constexpr double relative_error = 1e-6;
    class Builder;
    class Traversal;

    float clamp_to_shutter(float time) const { return min(max(time, -half_shutter_), half_shutter_); }

    const ShadedMesh& mesh_;
    float half_shutter_;
    Buffer<Node> nodes_;  // The first node is the root.
    Buffer<Leaf> leaves_;
    Vec3f centre_{};
    Bounds bounds_;              // The bounds over the whole shutter interval, relative to `centre_`.
    double max_coordinate_ = 0;  // The largest absolute coordinate of those bounds.
};

}  // namespace mote
