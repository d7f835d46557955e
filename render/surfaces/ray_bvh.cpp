#include "render/surfaces/ray_bvh.hpp"

#include <algorithm>
#include <bit>

#include "core/simd/kernel.hpp"
#include "core/simd/prefetch.hpp"

namespace mote {

/// One ray's depth-first traversal, nearest child first. The single-precision tests are widened by their error bound,
/// so they never reject a triangle that the double-precision test would hit.
class RayBvh::Traversal {
public:
    MOTE_KERNEL static Hit run(const RayBvh& bvh, const Ray& ray, double limit, float time, bool any_hit) {
        Traversal traversal(bvh, ray, limit, time, any_hit);
        traversal.traverse();
        return traversal.nearest_;
    }

private:
    /// The high 32 bits hold a child's entry distance and the low 32 the child, so that entries compare by distance.
    using StackEntry = std::uint64_t;

    Traversal(const RayBvh& bvh, const Ray& ray, double limit, float time, bool any_hit)
        : bvh_(bvh),
          ray_(ray),
          time_(time),
          any_hit_(any_hit),
          scale_(max_component(abs(ray.origin)) + bvh.max_coordinate_),
          error_margin_(static_cast<float>(relative_error * scale_)) {
        set_closest_hit({limit, no_triangle});
        const Vec3f direction = ray.direction.as<float>();
        for (int axis = 0; axis < 3; ++axis) {
            const auto origin = static_cast<float>(ray.origin[axis]);
            near_side_[axis] = 2 * axis + static_cast<int>(std::signbit(direction[axis]));
            inverse_[axis] = std::copysign(1 / max(std::abs(direction[axis]), 1e-18F), direction[axis]);
            near_origin_[axis] = origin + std::copysign(error_margin_, direction[axis]);
            far_origin_[axis] = origin - std::copysign(error_margin_, direction[axis]);
        }
        // The dominant axis is chosen without branches, which would be mispredicted.
        const Vec3f size = abs(direction);
        const int leading = static_cast<int>(size.y > size.x) | static_cast<int>(size.z > max(size.x, size.y)) << 1;
        static constexpr std::array<std::array<int, 3>, 4> permutations{{{1, 2, 0}, {2, 0, 1}, {0, 1, 2}, {0, 1, 2}}};
        axes_ = permutations[leading];
        const auto permuted = [&](const Vec3& vector) {
            const std::array parts{vector.x, vector.y, vector.z};
            return Vec3{parts[axes_[0]], parts[axes_[1]], parts[axes_[2]]}.as<float>();
        };
        permuted_origin_ = permuted(ray.origin);
        shear_ = permuted(ray.direction) * inverse_[axes_[2]];
    }

    void set_closest_hit(const Hit& hit) {
        nearest_ = hit;
        box_limit_ = static_cast<float>(min(hit.distance * 1.000001, 1e30));
    }

    Float8 at_ray_time(const MovingCoordinate& coordinate) const { return coordinate.value + coordinate.rate * time_; }

    void traverse() {
        std::array<StackEntry, 7 * max_depth> stack;
        std::size_t count = 0;
        for (std::uint32_t next = 0;;) {
            if ((next & leaf_bit) == 0) {
                if (intersect_node(bvh_.nodes_[next], next, stack.data(), count)) continue;
            } else {
                intersect_leaf(bvh_.leaves_[next ^ leaf_bit]);
                if (any_hit_ && nearest_.triangle != no_triangle) return;
            }
            do {
                if (count == 0) return;
            } while (std::bit_cast<float>(static_cast<std::uint32_t>(stack[--count] >> 32U)) > box_limit_);
            next = static_cast<std::uint32_t>(stack[count]);
        }
    }

    /// Returns false if the ray hits no child. Otherwise it sets `next` to the nearest child and pushes the others.
    bool intersect_node(const Node& node, std::uint32_t& next, StackEntry* stack, std::size_t& count) const {
        const auto near = [&](int axis) {
            return (at_ray_time(node.sides[near_side_[axis]]) - near_origin_[axis]) * inverse_[axis];
        };
        const auto far = [&](int axis) {
            return (at_ray_time(node.sides[near_side_[axis] ^ 1]) - far_origin_[axis]) * inverse_[axis];
        };
        const Float8 entry = max(max(near(0), near(1)), max(near(2), Float8{}));
        unsigned hit_lanes =
            movemask(entry <= min(min(far(0), far(1)), min(far(2), broadcast(box_limit_)))) & node.lanes;
        if (hit_lanes == 0) return false;
        const int first = pop_lowest_lane(hit_lanes);
        next = node.children[first];
        if (hit_lanes == 0) return true;

        const auto stack_entry = [&](int lane) {
            prefetch(node.children[lane]);
            return StackEntry{std::bit_cast<std::uint32_t>(entry[lane])} << 32U | node.children[lane];
        };
        StackEntry nearest = stack_entry(first);
        while (hit_lanes != 0) {
            const StackEntry other = stack_entry(pop_lowest_lane(hit_lanes));
            const bool is_nearer = other >> 32U < nearest >> 32U;  // Ties must not depend on memory layout.
            stack[count++] = is_nearer ? nearest : other;
            nearest = is_nearer ? other : nearest;
        }
        next = static_cast<std::uint32_t>(nearest);
        return true;
    }

    void prefetch(std::uint32_t child) const {
        const bool is_leaf = (child & leaf_bit) != 0;
        const char* const first = is_leaf ? reinterpret_cast<const char*>(bvh_.leaves_.data())
                                          : reinterpret_cast<const char*>(bvh_.nodes_.data());
        prefetch_bytes(first + (child & ~leaf_bit) * (is_leaf ? sizeof(Leaf) : sizeof(Node)), 4 * cache_line);
    }

    // The triangles are sheared into a space in which the ray is the z axis (Woop, Benthin and Wald 2013, "Watertight
    // ray/triangle intersection").
    void intersect_leaf(const Leaf& leaf) {
        struct ShearedVertex {
            Float8 x, y;
        };
        const auto sheared = [&](std::size_t corner) {
            const Float8 along = at_ray_time(leaf.corners[axes_[2]][corner]) - permuted_origin_.z;
            return ShearedVertex{at_ray_time(leaf.corners[axes_[0]][corner]) - permuted_origin_.x - along * shear_.x,
                                 at_ray_time(leaf.corners[axes_[1]][corner]) - permuted_origin_.y - along * shear_.y};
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
        for (unsigned hit_lanes = movemask(inside >= -error_bound); hit_lanes != 0;) {
            const int lane = pop_lowest_lane(hit_lanes);
            intersect_exact(leaf, lane, inside[lane] > error_bound[lane]);
        }
    }

    void intersect_exact(const Leaf& leaf, int lane, bool is_on_line) {
        const auto corner = [&](std::size_t i) {
            const auto at = [&](std::size_t axis) {
                return leaf.corners[axis][i].value[lane] + double{leaf.corners[axis][i].rate[lane]} * time_;
            };
            return Vec3{at(0), at(1), at(2)};
        };
        const Corners corners{corner(0), corner(1), corner(2)};
        const Vec3 normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
        const double distance = dot(normal, corners[0] - ray_.origin) / dot(normal, ray_.direction);
        if (!(distance > 0 && distance < nearest_.distance)) return;
        // The margin seals shared edges.
        if (!is_on_line && !Triangle{corners, normalized(normal)}.covers(ray_.at(distance), 1e-10 * scale_)) return;
        set_closest_hit({distance, leaf.triangles[lane]});
        if (any_hit_) return;
        // Shading will read this triangle and its vertices.
        __builtin_prefetch(&bvh_.mesh_.triangles[nearest_.triangle]);
        for (const std::uint32_t vertex : leaf.vertices[lane]) {
            __builtin_prefetch(&bvh_.mesh_.vertices[vertex].position);
            __builtin_prefetch(&bvh_.mesh_.vertices[vertex].color.z);
        }
    }

    const RayBvh& bvh_;
    const Ray& ray_;
    float time_;
    bool any_hit_;
    double scale_;
    float error_margin_;
    Hit nearest_{};
    float box_limit_ = 0;
    std::array<int, 3> near_side_{};
    std::array<float, 3> inverse_{}, near_origin_{}, far_origin_{};
    std::array<int, 3> axes_{};  // A permutation of the axes, with the ray's dominant axis last.
    Vec3f permuted_origin_{}, shear_{};
};

std::optional<RayBvh::Hit> RayBvh::intersect(const Ray& ray, double limit, float time, bool any_hit) const {
    const Ray local{ray.origin - centre_.as<double>(), ray.direction};
    if (points_away_from(local, bounds_)) return std::nullopt;
    const Hit hit = Traversal::run(*this, local, limit, clamp_to_shutter(time), any_hit);
    return hit.triangle != no_triangle ? std::optional(hit) : std::nullopt;
}

Triangle RayBvh::triangle(std::uint32_t index, float time) const {
    const auto corner = [&](std::size_t i) {
        const ShadedMesh::Vertex& vertex = mesh_.vertices[mesh_.triangles[index][i]];
        return vertex.position.as<double>() + vertex.velocity.as<double>() * clamp_to_shutter(time);
    };
    return Triangle::through(corner(0), corner(1), corner(2));
}

}  // namespace mote
