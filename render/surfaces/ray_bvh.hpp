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

/// A hierarchy for rays alone, which they cross in half the time of a `TriangleBvh`, over a mesh whose vertices move
/// at their velocities. Eight boxes, or at the bottom eight triangles, are tested at once in single precision; every
/// hit that counts comes from a double-precision test.
class RayBvh {
public:
    struct Hit {
        double distance;
        std::uint32_t triangle;  ///< Its place in the mesh.
    };

    /// It holds for times within `half_shutter` of 0. The mesh must outlive it.
    RayBvh(const ShadedMesh& mesh, float half_shutter);

    /// The nearest hit between 0 and `limit`; with `any`, the first that is found.
    std::optional<Hit> intersect(const Ray& ray, double limit, float time, bool any_hit) const;
    Triangle triangle(std::uint32_t index, float time) const;

private:
    /// Of eight things at time 0, from the `centre_`.
    struct MovingCoordinate {
        Float8 value, rate;
    };
    struct alignas(64) Node {
        std::array<MovingCoordinate, 6> sides;  ///< Low and high along X, then Y and Z.
        std::array<std::uint32_t, 8> children;
        unsigned lanes;  ///< A bit for each child that there is.
    };
    struct alignas(64) Leaf {
        std::array<std::array<MovingCoordinate, 3>, 3> corners;  ///< By axis, and then by corner.
        std::array<std::uint32_t, 8> triangles;
        std::array<std::array<std::uint32_t, 3>, 8> vertices;
    };
    static constexpr std::uint32_t leaf_bit = 1U << 31U;
    static constexpr std::uint32_t no_triangle = ~0U;
    /// Below the uneven levels each one at least halves its triangles, so a search needs only a small stack.
    static constexpr int sah_levels = 16;
    static constexpr std::size_t max_depth = sah_levels + 30;
    /// All that single precision can lose in a test, as a share of the largest coordinate.
    static constexpr double relative_error = 1e-6;
    class Builder;
    class Traversal;

    float clamp_to_shutter(float time) const { return min(max(time, -half_shutter_), half_shutter_); }

    const ShadedMesh& mesh_;
    float half_shutter_;
    Buffer<Node> nodes_;  // The first is the root.
    Buffer<Leaf> leaves_;
    Vec3f centre_{};
    Bounds bounds_;              // Over the whole shutter, from the centre.
    double max_coordinate_ = 0;  // Of those.
};

}  // namespace mote
