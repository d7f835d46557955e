#include "render/surfaces/ray_bvh.hpp"

#include "core/runtime/parallel_algorithms.hpp"
#include "core/simd/kernel.hpp"

namespace mote {
namespace {

/// Returns the box's centre along each axis where that is far from 0, and 0 along the others. Subtracting it is then
/// exact (Sterbenz's lemma).
Vec3f exact_centre(const FloatBox& box) {
    const Float4 middle = box.low / 2 + box.high / 2;
    return rgb_of(box.high - box.low < abs(middle) / 2 ? middle : Float4{});
}

}  // namespace

/// One ray's traversal. The single-precision tests are widened by their error bound, so they never reject a triangle
/// that the double-precision test would hit.
template <bool Moves>
class RayBvh::Traversal {
public:
    MOTE_KERNEL static Hit run(const RayBvh& bvh, const Ray& ray, double limit, float time, bool any_hit) {
        Traversal traversal(bvh, ray, limit, time, any_hit);
        bvh.tree_.traverse<Moves>(traversal.box_ray_, time, traversal.box_limit_, [&](std::uint32_t leaf) {
            traversal.intersect_leaf(leaf);
            return any_hit && traversal.nearest_.triangle != no_triangle;
        });
        return traversal.nearest_;
    }

private:
    Traversal(const RayBvh& bvh, const Ray& ray, double limit, float time, bool any_hit)
        : bvh_(bvh),
          ray_(ray),
          time_(time),
          any_hit_(any_hit),
          error_margin_(bvh.tree_.error_margin(ray.origin)),
          box_ray_(ray.origin.as<float>(), ray.direction.as<float>(), error_margin_) {
        set_closest_hit({limit, no_triangle});
        // The dominant axis is chosen without branches, which would be mispredicted.
        const Vec3 size = abs(ray.direction);
        const int leading = static_cast<int>(size.y > size.x) | static_cast<int>(size.z > max(size.x, size.y)) << 1;
        static constexpr std::array<std::array<int, 3>, 4> permutations{{{1, 2, 0}, {2, 0, 1}, {0, 1, 2}, {0, 1, 2}}};
        axes_ = permutations[leading];
        const auto permuted = [&](const Vec3& vector) {
            const std::array parts{vector.x, vector.y, vector.z};
            return Vec3{parts[axes_[0]], parts[axes_[1]], parts[axes_[2]]}.as<float>();
        };
        permuted_origin_ = permuted(ray.origin);
        shear_ = permuted(ray.direction) * box_ray_.near_inverse[axes_[2]];
    }

    void set_closest_hit(const Hit& hit) {
        nearest_ = hit;
        box_limit_ = static_cast<float>(min(hit.distance * 1.000001, 1e30));
    }

    // The triangles are sheared into a space in which the ray is the z axis (Woop, Benthin and Wald 2013, "Watertight
    // ray/triangle intersection").
    void intersect_leaf(std::uint32_t leaf) {
        struct ShearedVertex {
            Float8 x, y;
        };
        const auto sheared = [&](std::size_t corner) {
            const auto along_axis = [&](int axis) {
                const Float8 value = bvh_.leaves_[leaf].corners[axis][corner].lanes;
                if constexpr (Moves) return value + bvh_.velocities_[leaf][axis][corner].lanes * time_;
                return value;
            };
            const Float8 along = along_axis(axes_[2]) - permuted_origin_.z;
            return ShearedVertex{along_axis(axes_[0]) - permuted_origin_.x - along * shear_.x,
                                 along_axis(axes_[1]) - permuted_origin_.y - along * shear_.y};
        };
        const auto side = [](const ShearedVertex& from, const ShearedVertex& to) {
            return from.x * to.y - from.y * to.x;
        };
        const auto size = [](const ShearedVertex& corner) { return max(abs(corner.x), abs(corner.y)); };
        const ShearedVertex a = sheared(0);
        const ShearedVertex b = sheared(1);
        const ShearedVertex c = sheared(2);
        const Vec3x8 sides{side(a, b), side(b, c), side(c, a)};
        const Float8 inside = max(min(sides.x, min(sides.y, sides.z)), -max(sides.x, max(sides.y, sides.z)));
        const Float8 error_bound = (max(size(a), max(size(b), size(c))) + error_margin_) * (5 * error_margin_);
        const unsigned certain_lanes = movemask(inside > error_bound);
        for (unsigned hit_lanes = movemask(inside >= -error_bound); hit_lanes != 0;) {
            const int lane = pop_lowest_lane(hit_lanes);
            intersect_exact(8 * leaf + lane, (certain_lanes >> lane & 1U) != 0);
        }
    }

    void intersect_exact(std::uint32_t slot, bool is_on_line) {
        const Corners corners = bvh_.local_corners(slot, time_);
        const Vec3 normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
        const double distance = dot(normal, corners[0] - ray_.origin) / dot(normal, ray_.direction);
        if (!(distance > 0 && distance < nearest_.distance)) return;
        // The margin seals shared edges.
        if (!is_on_line && !Triangle{corners, normalized(normal)}.covers(ray_.at(distance), 1e-4 * error_margin_))
            return;
        set_closest_hit({distance, bvh_.leaves_[slot / 8].triangles[slot % 8], slot});
    }

    const RayBvh& bvh_;
    const Ray& ray_;
    float time_;
    bool any_hit_;
    float error_margin_;
    BoxRay box_ray_;
    Hit nearest_{};
    float box_limit_ = 0;
    std::array<int, 3> axes_{};  // A permutation of the axes, with the ray's dominant axis last.
    Vec3f permuted_origin_{}, shear_{};
};

RayBvh::RayBvh(const ShadedMesh& mesh, float half_shutter) : mesh_(mesh), half_shutter_(half_shutter) {
    FloatBox all;
    for (const ShadedMesh::Vertex& vertex : mesh.vertices) all.add(vertex.position);
    centre_ = mesh.vertices.empty() ? Vec3{} : exact_centre(all).as<double>();
    Buffer<PrimitiveRef> triangles = parallel_map(mesh.triangles.size(), [&](std::size_t i) {
        FloatBox box;
        for (const std::uint32_t corner : mesh.triangles[i]) box.add(mesh.vertices[corner].position);
        return PrimitiveRef{rgb_of(box.low), rgb_of(box.high), static_cast<std::uint32_t>(i)};
    });
    leaves_.resize(WideBvh::max_leaves(triangles.size(), 8));
    velocities_.resize(half_shutter > 0 ? leaves_.size() : 0);
    tree_ = WideBvh(triangles, 8, half_shutter, std::bind_front(&RayBvh::fill_leaf, this));
    exact_bounds_ = half_shutter > 0
                        ? tree_.bounds()
                        : Bounds{rgb_of(all.low).as<double>() - centre_, rgb_of(all.high).as<double>() - centre_};
}

ShutterBounds RayBvh::fill_leaf(std::uint32_t index, std::span<const PrimitiveRef> triangles) {
    ShutterBounds shutter_bounds;
    Leaf& leaf = leaves_[index] = {};
    Corners8 velocities{};
    // Unused lanes hold NaN, which no ray hits.
    for (auto& axis : leaf.corners) axis.fill({broadcast(std::numeric_limits<float>::quiet_NaN())});
    for (std::size_t lane = 0; lane < triangles.size(); ++lane) {
        leaf.triangles[lane] = triangles[lane].index;
        for (std::size_t corner = 0; corner < 3; ++corner) {
            const auto& vertex = mesh_.vertices[mesh_.triangles[triangles[lane].index][corner]];
            const Vec3f place = vertex.position - centre_.as<float>();
            for (int axis = 0; axis < 3; ++axis) {
                leaf.corners[axis][corner].lanes[lane] = place[axis];
                velocities[axis][corner].lanes[lane] = vertex.velocity[axis];
            }
            shutter_bounds.first.add(place - vertex.velocity * half_shutter_);
            shutter_bounds.last.add(place + vertex.velocity * half_shutter_);
        }
    }
    if (half_shutter_ > 0) velocities_[index] = velocities;
    return shutter_bounds;
}

inline Corners RayBvh::local_corners(std::uint32_t slot, float time) const {
    // The choice is made for each number, since a choice between vectors would pass them through memory.
    const auto along = [&](std::size_t axis, std::size_t i) {
        const double place = leaves_[slot / 8].corners[axis][i].lanes[slot % 8];
        return half_shutter_ > 0 ? place + double{velocities_[slot / 8][axis][i].lanes[slot % 8]} * time : place;
    };
    const auto corner = [&](std::size_t i) { return Vec3{along(0, i), along(1, i), along(2, i)}; };
    return {corner(0), corner(1), corner(2)};
}

std::optional<RayBvh::Hit> RayBvh::intersect(const Ray& ray, double limit, float time, bool any_hit) const {
    const Ray local{ray.origin - centre_, ray.direction};
    if (points_away_from(local, exact_bounds_)) return std::nullopt;
    const Hit hit = half_shutter_ > 0 ? Traversal<true>::run(*this, local, limit, clamp_to_shutter(time), any_hit)
                                      : Traversal<false>::run(*this, local, limit, 0, any_hit);
    return hit.triangle != no_triangle ? std::optional(hit) : std::nullopt;
}

Triangle RayBvh::triangle(std::uint32_t index, float time) const {
    const auto corner = [&](std::size_t i) {
        const ShadedMesh::Vertex& vertex = mesh_.vertices[mesh_.triangles[index][i]];
        return vertex.position.as<double>() + vertex.velocity.as<double>() * clamp_to_shutter(time);
    };
    return Triangle::through(corner(0), corner(1), corner(2));
}

Triangle RayBvh::triangle_in(std::uint32_t slot, float time) const {
    const auto [a, b, c] = local_corners(slot, clamp_to_shutter(time));
    return Triangle::through(a + centre_, b + centre_, c + centre_);
}

}  // namespace mote
