#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/geometry/bounds.hpp"
#include "core/geometry/mesh/occupancy_grid.hpp"
#include "core/geometry/mesh/triangle_mesh.hpp"
#include "core/geometry/pose.hpp"
#include "core/geometry/ray.hpp"
#include "core/geometry/triangle.hpp"
#include "core/runtime/buffer.hpp"
#include "core/simd/float8.hpp"

namespace mote {

/// An eight-way bounding volume hierarchy over a mesh, built by median splits and stored as an implicit tree. The boxes
/// only find candidates; every hit that counts comes from a double-precision test of the triangle itself.
///
/// The mesh may deform: each corner then moves in a straight line as `fraction` runs from 0 to 1.
class TriangleBvh {
public:
    struct RayHit {
        double distance;
        std::uint32_t triangle;
    };
    /// A box of half size `reach` swept from `from` to `to`, and the range of deformation fractions to test it against.
    struct SweptBox {
        Vec3 from, to, reach;
        double begin_fraction = 0, end_fraction = 0;
    };

    /// Triangles without area are left out.
    TriangleBvh(const TriangleMesh& mesh, const Pose& pose);
    /// `order` is the mesh's `spatial_order`, so that a triangle keeps its index from tree to tree.
    TriangleBvh(const TriangleMesh& mesh, std::vector<std::uint32_t> order, std::span<const Vec3f> from,
                std::span<const Vec3f> to);

    static std::vector<std::uint32_t> spatial_order(const TriangleMesh& mesh, const Pose& pose, bool keeps_degenerate);

    /// Returns the triangles at deformation fraction 0.
    std::span<const Triangle> triangles() const { return triangles_; }
    bool deforms() const { return !ends_.empty(); }
    Corners corners(std::size_t index, double fraction) const;
    Triangle triangle(std::size_t index, double fraction) const;
    /// Returns the displacement of a triangle's corners over the whole deformation.
    Corners shift(std::size_t index) const;
    /// Returns a triangle's index in the source mesh.
    std::uint32_t source(std::size_t index) const { return sources_[index]; }
    /// Returns bounds that hold throughout the deformation.
    const Bounds& bounds() const { return bounds_; }

    /// Replaces `found` with every triangle that may touch the swept box; with `any`, with one of them.
    void find(const SweptBox& swept_box, std::vector<std::uint32_t>& found, bool any = false) const {
        found.clear();
        const Bounds box{min(swept_box.from, swept_box.to) - swept_box.reach,
                         max(swept_box.from, swept_box.to) + swept_box.reach};
        if (bounds_.overlaps(box) && !occupancy_.is_clear(box) && !triangles_.empty()) traverse(swept_box, found, any);
    }

    /// Returns true only if a swept box can touch no triangle but the one given. This needs no traversal, and succeeds
    /// for most small boxes that are close to the triangle and away from its edges, unless the mesh deforms.
    bool touches_only(std::uint32_t triangle, const SweptBox& swept_box) const;
    /// Returns a share of the height of a triangle's Bifrustum that no other triangle enters. The mesh must not deform.
    double clear_share(std::uint32_t triangle) const {
        const Clearance known = clearances_[triangle].load(std::memory_order_relaxed);
        return clear_shares[known == unknown_clearance ? find_clearance(triangle) : known];
    }

    /// The nearest hit between 0 and `limit`; with `any`, the first that is found.
    std::optional<RayHit> intersect(const Ray& ray, double limit, double fraction = 0, bool any = false) const;

private:
    /// Eight children's boxes, relative to the middle of the mesh.
    struct Node {
        Vec3x8 centre, half_size;
    };
    /// Child j of node i is node 8i + j of the level before, or that triangle at level 0.
    using Levels = std::vector<Buffer<Node>>;
    template <bool Deforms>
    class Traversal;
    /// This is an index into `clear_shares`. The smaller shares serve the faces of thin slabs.
    using Clearance = std::uint8_t;
    static constexpr Clearance unknown_clearance = 0;
    static constexpr std::array<double, 6> clear_shares{0, 1, 1.0 / 8, 1.0 / 64, 1.0 / 512, 0};

    /// The triangles that share an edge or a corner touch a bifrustum, and must not come farther inside by rounding.
    double rounding() const { return 1e-11 * max_component(abs(bounds_.low) + abs(bounds_.high)); }
    Clearance find_clearance(std::uint32_t triangle) const;
    void build();
    Bounds swept_bounds(std::size_t index) const;
    void fill_occupancy();
    void traverse(const SweptBox& swept_box, std::vector<std::uint32_t>& found, bool any) const;
    Levels boxes_at(double fraction) const;

    std::vector<std::uint32_t> sources_;
    Buffer<Triangle> triangles_;
    Buffer<std::array<std::array<Vec3f, 2>, 3>> ends_;  // Each corner's position at fractions 0 and 1.
    Levels levels_;
    Levels level_shifts_;  // How each box changes from fraction 0 to 1.
    Bounds bounds_;
    OccupancyGrid occupancy_;
    mutable std::vector<std::atomic<Clearance>> clearances_;  // Each is found on first use.
};

}  // namespace mote
