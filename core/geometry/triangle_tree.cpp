#include "core/geometry/triangle_tree.hpp"

#include <algorithm>

#include "core/geometry/spatial_order.hpp"
#include "core/kernel.hpp"
#include "core/parallel.hpp"

namespace mote {

/// A thick segment in the boxes' single precision, widened by all that this can lose.
class TriangleTree::Probe {
public:
    Probe(const TriangleTree& tree, const Vec3& from, const Vec3& along, const Vec3& reach) : tree_(tree) {
        const Vec3 origin = from - tree.bounds_.centre();
        const double rounding = 5e-7 * max_component(abs(origin) + tree.bounds_.size());
        origin_ = broadcast(origin.as<float>());
        inverse_ = broadcast(inverse_of(along).as<float>());
        reach_ = broadcast((reach + Vec3::all(rounding)).as<float>());
    }

    /// Calls `visit(triangle)` where a triangle's box is met before `limit`, which it may shorten.
    template <bool NearestFirst, class Visit>
    void traverse(const float& limit, Visit visit) const {
        // For each level: the node being visited, which of its children wait, and where they are entered.
        struct Visited {
            Float8 entry;
            std::uint32_t node;
            unsigned waiting;
        };
        std::array<Visited, 11> path;  // 8¹¹ is more triangles than an index can count.
        std::size_t level = tree_.levels_.size() - 1;
        const auto enter = [&](std::uint32_t index) {
            const Node& node = tree_.levels_[level][index];
            const Vec3x8 middle = (node.centre - origin_) * inverse_;
            const Vec3x8 half = (node.half_size + reach_) * abs(inverse_);
            const Vec3x8 near = middle - half;
            const Vec3x8 far = middle + half;
            const Float8 entry = max(max(near.x, near.y), max(near.z, broadcast(0.0F)));
            const Float8 exit = min(min(far.x, far.y), min(far.z, broadcast(limit)));
            path[level] = {entry, index, lane_bits(entry <= exit)};
        };
        for (enter(0); level < tree_.levels_.size() && limit >= 0;) {
            Visited& here = path[level];
            if (here.waiting == 0) {
                ++level;
                continue;
            }
            int lane = take_lane(here.waiting);
            if (NearestFirst && level > 0) {
                for (unsigned others = here.waiting; others != 0;) {
                    const int other = take_lane(others);
                    if (here.entry[other] >= here.entry[lane]) continue;
                    here.waiting ^= 1U << lane | 1U << other;
                    lane = other;
                }
            }
            if (here.entry[lane] > limit) continue;
            const std::uint32_t child = 8 * here.node + static_cast<std::uint32_t>(lane);
            if (level == 0) {
                visit(child);
            } else {
                --level;
                enter(child);
            }
        }
    }

    MOTE_KERNEL static void collect(const TriangleTree& tree, const Vec3& from, const Vec3& to, const Vec3& reach,
                                    std::vector<std::uint32_t>& found) {
        Probe(tree, from, to - from, reach).traverse<false>(1.000001F, [&](std::uint32_t triangle) {
            found.push_back(triangle);
        });
    }

    MOTE_KERNEL static std::optional<RayHit> nearest(const TriangleTree& tree, const Ray& ray, double limit, bool any) {
        std::optional<RayHit> hit;
        const double margin = 1e-10 * max_component(abs(ray.origin) + tree.bounds_.size());  // Seals shared edges.
        const auto loosely = [](double distance) { return static_cast<float>(lesser(distance * 1.000001, 1e30)); };
        float box_limit = loosely(limit);
        Probe(tree, ray.origin, ray.direction, {}).traverse<true>(box_limit, [&](std::uint32_t index) {
            const Triangle& triangle = tree.triangles_[index];
            const double distance = -triangle.height_of(ray.origin) / dot(triangle.normal, ray.direction);
            if (distance > 0 && distance < limit && triangle.covers(ray.at(distance), margin)) {
                hit = {distance, index};
                limit = distance;
                box_limit = any ? -1 : loosely(distance);
            }
        });
        return hit;
    }

private:
    const TriangleTree& tree_;
    Vec3x8 origin_{}, inverse_{}, reach_{};
};

TriangleTree::TriangleTree(const TriangleMesh& mesh, const Pose& pose) {
    const auto placed = [&](std::size_t index) {
        const auto& [a, b, c] = mesh.triangles[index];
        Triangle triangle{
            {pose.to_world(mesh.vertices[a]), pose.to_world(mesh.vertices[b]), pose.to_world(mesh.vertices[c])}, {}};
        triangle.normal =
            normalized(cross(triangle.corners[1] - triangle.corners[0], triangle.corners[2] - triangle.corners[0]));
        return triangle;
    };
    std::vector<IndexedPoint> centres;
    for (std::uint32_t index = 0; index < mesh.triangles.size(); ++index) {
        const auto [corners, normal] = placed(index);
        if (normal != Vec3{})
            centres.push_back({((corners[0] + corners[1] + corners[2]) / 3 - pose.position).as<float>(), index});
    }
    order_spatially(centres);

    std::vector<Bounds> boxes(centres.size());
    triangles_.reserve(centres.size());
    for (std::size_t i = 0; i < centres.size(); ++i) {
        for (const Vec3& corner : triangles_.emplace_back(placed(centres[i].index)).corners) boxes[i].add(corner);
        bounds_.add(boxes[i]);
    }
    if (!boxes.empty()) build(std::move(boxes));
}

void TriangleTree::build(std::vector<Bounds> boxes) {
    const Node without_children{{}, broadcast(Vec3f::all(-std::numeric_limits<float>::infinity()))};
    while (levels_.empty() || boxes.size() > 1) {
        std::vector<Bounds> parents(chunk_count(boxes.size(), 8));
        std::vector<Node>& nodes = levels_.emplace_back(parents.size(), without_children);
        for (std::size_t i = 0; i < boxes.size(); ++i) {
            const int lane = static_cast<int>(i % 8);
            nodes[i / 8].centre.set_lane(lane, (boxes[i].centre() - bounds_.centre()).as<float>());
            nodes[i / 8].half_size.set_lane(lane, (boxes[i].size() / 2).as<float>());
            parents[i / 8].add(boxes[i]);
        }
        boxes = std::move(parents);
    }
}

void TriangleTree::near_segment(const Vec3& from, const Vec3& to, const Vec3& reach,
                                std::vector<std::uint32_t>& found) const {
    found.clear();
    if (bounds_.overlaps({min(from, to) - reach, max(from, to) + reach})) Probe::collect(*this, from, to, reach, found);
}

std::optional<TriangleTree::RayHit> TriangleTree::intersect(const Ray& ray, double limit, bool any) const {
    // Most rays in a picture start outside the bounds and lead away.
    for (int axis = 0; axis < 3; ++axis) {
        if (ray.direction[axis] > 0 ? ray.origin[axis] > bounds_.high[axis] : ray.origin[axis] < bounds_.low[axis])
            return std::nullopt;
    }
    return Probe::nearest(*this, ray, limit, any);
}

bool TriangleTree::crosses_oddly(Ray ray) const {
    // Stepping past each hit counts a crossing on a shared edge once.
    const double step = 1e-8 * max_component(abs(bounds_.low) + abs(bounds_.high));
    bool odd = false;
    while (const auto hit = intersect(ray, infinity)) {
        odd = !odd;
        ray.origin = ray.at(hit->distance + step);
    }
    return odd;
}

}  // namespace mote
