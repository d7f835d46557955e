#include "render/surfaces/ray_tree.hpp"

#include <algorithm>
#include <bit>

#include "core/kernel.hpp"
#include "core/prefetch.hpp"

namespace mote {

class RayTree::Search {
public:
    MOTE_KERNEL static Hit run(const RayTree& tree, const Ray& ray, double limit, float time, bool any) {
        Search search(tree, ray, limit, time, any);
        search.descend();
        return search.nearest_;
    }

private:
    /// Where a child's box is entered, and below that the child, so that whole numbers sort by distance.
    using Waiting = std::uint64_t;

    Search(const RayTree& tree, const Ray& ray, double limit, float time, bool any)
        : tree_(tree),
          ray_(ray),
          time_(time),
          any_(any),
          scale_(max_component(abs(ray.origin)) + tree.reach_),
          rounding_(static_cast<float>(rounding_share * scale_)) {
        shorten({limit, no_triangle});
        const Vec3f direction = ray.direction.as<float>();
        for (int axis = 0; axis < 3; ++axis) {
            const auto origin = static_cast<float>(ray.origin[axis]);
            near_side_[axis] = 2 * axis + static_cast<int>(std::signbit(direction[axis]));
            inverse_[axis] = std::copysign(1 / greater(std::abs(direction[axis]), 1e-18F), direction[axis]);
            near_origin_[axis] = origin + std::copysign(rounding_, direction[axis]);
            far_origin_[axis] = origin - std::copysign(rounding_, direction[axis]);
        }
        // Without branches, which would be mispredicted.
        const Vec3f size = abs(direction);
        const int leading = static_cast<int>(size.y > size.x) | static_cast<int>(size.z > greater(size.x, size.y)) << 1;
        static constexpr std::array<std::array<int, 3>, 4> turns{{{1, 2, 0}, {2, 0, 1}, {0, 1, 2}, {0, 1, 2}}};
        axes_ = turns[leading];
        const auto turned = [&](const Vec3& vector) {
            const std::array parts{vector.x, vector.y, vector.z};
            return Vec3{parts[axes_[0]], parts[axes_[1]], parts[axes_[2]]}.as<float>();
        };
        turned_origin_ = turned(ray.origin);
        shear_ = turned(ray.direction) * inverse_[axes_[2]];
    }

    void shorten(const Hit& hit) {
        nearest_ = hit;
        box_limit_ = static_cast<float>(lesser(hit.distance * 1.000001, 1e30));
    }

    Float8 now(const Coordinate& coordinate) const { return coordinate.value + coordinate.rate * time_; }

    void descend() {
        std::array<Waiting, 7 * most_levels> stack;
        std::size_t count = 0;
        for (std::uint32_t next = 0;;) {
            if ((next & leaf_bit) == 0) {
                if (open(tree_.nodes_[next], next, stack.data(), count)) continue;
            } else {
                test(tree_.leaves_[next ^ leaf_bit]);
                if (any_ && nearest_.triangle != no_triangle) return;
            }
            do {
                if (count == 0) return;
            } while (std::bit_cast<float>(static_cast<std::uint32_t>(stack[--count] >> 32U)) > box_limit_);
            next = static_cast<std::uint32_t>(stack[count]);
        }
    }

    /// False if the ray meets no child. Otherwise the nearest is `next`, and the others are stacked.
    bool open(const Node& node, std::uint32_t& next, Waiting* stack, std::size_t& count) const {
        const auto near = [&](int axis) {
            return (now(node.sides[near_side_[axis]]) - near_origin_[axis]) * inverse_[axis];
        };
        const auto far = [&](int axis) {
            return (now(node.sides[near_side_[axis] ^ 1]) - far_origin_[axis]) * inverse_[axis];
        };
        const Float8 entry = max(max(near(0), near(1)), max(near(2), Float8{}));
        unsigned met = lane_bits(entry <= min(min(far(0), far(1)), min(far(2), broadcast(box_limit_)))) & node.lanes;
        if (met == 0) return false;
        const int first = take_lane(met);
        next = node.children[first];
        if (met == 0) return true;

        const auto waiting = [&](int lane) {
            prefetch(node.children[lane]);
            return Waiting{std::bit_cast<std::uint32_t>(entry[lane])} << 32U | node.children[lane];
        };
        Waiting nearest = waiting(first);
        while (met != 0) {
            const Waiting other = waiting(take_lane(met));
            const bool is_nearer = other >> 32U < nearest >> 32U;  // Ties must not depend on where the children lie.
            stack[count++] = is_nearer ? nearest : other;
            nearest = is_nearer ? other : nearest;
        }
        next = static_cast<std::uint32_t>(nearest);
        return true;
    }

    void prefetch(std::uint32_t child) const {
        const bool is_leaf = (child & leaf_bit) != 0;
        const char* const first = is_leaf ? reinterpret_cast<const char*>(tree_.leaves_.data())
                                          : reinterpret_cast<const char*>(tree_.nodes_.data());
        prefetch_bytes(first + (child & ~leaf_bit) * (is_leaf ? sizeof(Leaf) : sizeof(Node)), 4 * cache_line);
    }

    // The triangles as the ray sees them, with itself at the origin (Woop, Benthin and Wald 2013, "Watertight
    // ray/triangle intersection").
    void test(const Leaf& leaf) {
        struct Seen {
            Float8 x, y;
        };
        const auto seen = [&](std::size_t corner) {
            const Float8 along = now(leaf.corners[axes_[2]][corner]) - turned_origin_.z;
            return Seen{now(leaf.corners[axes_[0]][corner]) - turned_origin_.x - along * shear_.x,
                        now(leaf.corners[axes_[1]][corner]) - turned_origin_.y - along * shear_.y};
        };
        const auto side = [](const Seen& from, const Seen& to) { return from.x * to.y - from.y * to.x; };
        const auto size = [](const Seen& corner) { return max(abs(corner.x), abs(corner.y)); };
        const Seen a = seen(0);
        const Seen b = seen(1);
        const Seen c = seen(2);
        const Vec3x8 sides{side(a, b), side(b, c), side(c, a)};
        const Float8 inside = max(min(sides.x, min(sides.y, sides.z)), -max(sides.x, max(sides.y, sides.z)));
        const Float8 doubt = (max(size(a), max(size(b), size(c))) + rounding_) * (5 * rounding_);
        for (unsigned met = lane_bits(inside >= -doubt); met != 0;) {
            const int lane = take_lane(met);
            test_exactly(leaf, lane, inside[lane] > doubt[lane]);
        }
    }

    void test_exactly(const Leaf& leaf, int lane, bool is_on_line) {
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
        shorten({distance, leaf.triangles[lane]});
        if (any_) return;
        // For its shading.
        __builtin_prefetch(&tree_.mesh_.triangles[nearest_.triangle]);
        for (const std::uint32_t vertex : leaf.vertices[lane]) {
            __builtin_prefetch(&tree_.mesh_.vertices[vertex].position);
            __builtin_prefetch(&tree_.mesh_.vertices[vertex].color.z);
        }
    }

    const RayTree& tree_;
    const Ray& ray_;
    float time_;
    bool any_;
    double scale_;
    float rounding_;
    Hit nearest_{};
    float box_limit_ = 0;
    std::array<int, 3> near_side_{};
    std::array<float, 3> inverse_{}, near_origin_{}, far_origin_{};
    std::array<int, 3> axes_{};  // The ray runs mostly along the last.
    Vec3f turned_origin_{}, shear_{};
};

std::optional<RayTree::Hit> RayTree::intersect(const Ray& ray, double limit, float time, bool any) const {
    const Ray local{ray.origin - centre_.as<double>(), ray.direction};
    if (leads_away(local, bounds_)) return std::nullopt;
    const Hit hit = Search::run(*this, local, limit, within_shutter(time), any);
    return hit.triangle != no_triangle ? std::optional(hit) : std::nullopt;
}

Triangle RayTree::triangle(std::uint32_t index, float time) const {
    const auto corner = [&](std::size_t i) {
        const ShadedMesh::Vertex& vertex = mesh_.vertices[mesh_.triangles[index][i]];
        return vertex.position.as<double>() + vertex.velocity.as<double>() * within_shutter(time);
    };
    return Triangle::through(corner(0), corner(1), corner(2));
}

}  // namespace mote
