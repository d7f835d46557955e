#include "core/geometry/triangle_tree.hpp"

#include <algorithm>

#include "core/geometry/spatial_order.hpp"
#include "core/kernel.hpp"
#include "core/parallel.hpp"

namespace mote {
namespace {

Triangle placed(const TriangleMesh& mesh, std::size_t index, const Pose& pose) {
    const auto& [a, b, c] = mesh.triangles[index];
    return Triangle::through(pose.to_world(mesh.vertices[a]), pose.to_world(mesh.vertices[b]),
                             pose.to_world(mesh.vertices[c]));
}

}  // namespace

/// A thick segment in the boxes' single precision, widened by all that this can lose.
template <bool Deforms>
class TriangleTree::Probe {
public:
    Probe(const TriangleTree& tree, const Corridor& corridor, const Vec3& along) : tree_(tree) {
        const Vec3 origin = corridor.from - tree.bounds_.centre();
        const double rounding = 5e-7 * max_component(abs(origin) + tree.bounds_.size());
        origin_ = broadcast(origin.as<float>());
        inverse_ = broadcast(inverse_of(along).as<float>());
        reach_ = broadcast((corridor.reach + Vec3::all(rounding)).as<float>());
        if constexpr (Deforms) {
            share_ = broadcast(Vec3::all((corridor.first_share + corridor.last_share) / 2).as<float>());
            spread_ = broadcast(Vec3::all((corridor.last_share - corridor.first_share) / 2).as<float>());
        }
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
            const Node node = node_at(level, index);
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

    MOTE_KERNEL static void collect(const TriangleTree& tree, const Corridor& corridor,
                                    std::vector<std::uint32_t>& found, bool any) {
        float limit = 1.000001F;
        Probe(tree, corridor, corridor.to - corridor.from).template traverse<false>(limit, [&](std::uint32_t triangle) {
            found.push_back(triangle);
            if (any) limit = -1;
        });
    }

    MOTE_KERNEL static std::optional<RayHit> nearest(const TriangleTree& tree, const Ray& ray, double limit,
                                                     double share, bool any) {
        std::optional<RayHit> hit;
        const double margin = 1e-10 * max_component(abs(ray.origin) + tree.bounds_.size());  // Seals shared edges.
        const auto loosely = [](double distance) { return static_cast<float>(lesser(distance * 1.000001, 1e30)); };
        float box_limit = loosely(limit);
        const Probe probe(tree, {ray.origin, {}, {}, share, share}, ray.direction);
        probe.template traverse<true>(box_limit, [&](std::uint32_t index) {
            const Triangle triangle = Deforms ? tree.triangle(index, share) : tree.triangles_[index];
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
    Node node_at(std::size_t level, std::uint32_t index) const {
        const Node& node = tree_.levels_[level][index];
        if constexpr (!Deforms) return node;
        const Node& shift = tree_.level_shifts_[level][index];
        return {node.centre + shift.centre * share_,
                node.half_size + shift.half_size * share_ + (abs(shift.centre) + abs(shift.half_size)) * spread_};
    }

    const TriangleTree& tree_;
    Vec3x8 origin_{}, inverse_{}, reach_{};
    Vec3x8 share_{}, spread_{};  // The middle of the shares, and half their range.
};

std::vector<std::uint32_t> TriangleTree::spatial_order(const TriangleMesh& mesh, const Pose& pose, bool keeps_all) {
    std::vector<IndexedPoint> centres;
    for (std::uint32_t index = 0; index < mesh.triangles.size(); ++index) {
        const auto [corners, normal] = placed(mesh, index, pose);
        if (keeps_all || normal != Vec3{})
            centres.push_back({((corners[0] + corners[1] + corners[2]) / 3 - pose.position).as<float>(), index});
    }
    order_spatially(centres);
    std::vector<std::uint32_t> order(centres.size());
    std::ranges::transform(centres, order.begin(), &IndexedPoint::index);
    return order;
}

TriangleTree::TriangleTree(const TriangleMesh& mesh, const Pose& pose) : sources_(spatial_order(mesh, pose, false)) {
    triangles_.reserve(sources_.size());
    for (const std::uint32_t source : sources_) triangles_.push_back(placed(mesh, source, pose));
    build();
}

TriangleTree::TriangleTree(const TriangleMesh& mesh, std::vector<std::uint32_t> order, std::span<const Vec3f> from,
                           std::span<const Vec3f> to)
    : sources_(std::move(order)) {
    const auto start = [&](std::uint32_t vertex) { return from[vertex].as<double>(); };
    const auto shift = [&](std::uint32_t vertex) { return to[vertex].as<double>() - start(vertex); };
    for (const std::uint32_t source : sources_) {
        const auto& [a, b, c] = mesh.triangles[source];
        triangles_.push_back(Triangle::through(start(a), start(b), start(c)));
        shifts_.push_back({shift(a), shift(b), shift(c)});
    }
    build();
}

Triangle TriangleTree::triangle(std::size_t index, double share) const {
    if (!deforms()) return triangles_[index];
    const auto corner = [&](std::size_t i) { return triangles_[index].corners[i] + share * shifts_[index][i]; };
    return Triangle::through(corner(0), corner(1), corner(2));
}

void TriangleTree::build() {
    if (triangles_.empty()) return;
    for (std::size_t i = 0; i < triangles_.size(); ++i) {
        for (std::size_t corner = 0; corner < 3; ++corner) {
            bounds_.add(triangles_[i].corners[corner]);
            if (deforms()) bounds_.add(triangles_[i].corners[corner] + shifts_[i][corner]);
        }
    }
    levels_ = boxes_at(0);
    if (!deforms()) return;
    level_shifts_ = boxes_at(1);
    for (std::size_t level = 0; level < levels_.size(); ++level) {
        for (std::size_t i = 0; i < levels_[level].size(); ++i) {
            Node& node = level_shifts_[level][i];
            node = {node.centre - levels_[level][i].centre, node.half_size - levels_[level][i].half_size};
        }
    }
}

TriangleTree::Levels TriangleTree::boxes_at(double share) const {
    std::vector<Bounds> boxes(triangles_.size());
    for (std::size_t i = 0; i < boxes.size(); ++i) {
        for (const Vec3& corner : triangle(i, share).corners) boxes[i].add(corner);
    }
    const Node without_children{{}, broadcast(Vec3f::all(-std::numeric_limits<float>::max() / 4))};
    Levels levels;
    while (levels.empty() || boxes.size() > 1) {
        std::vector<Bounds> parents(chunk_count(boxes.size(), 8));
        std::vector<Node>& nodes = levels.emplace_back(parents.size(), without_children);
        for (std::size_t i = 0; i < boxes.size(); ++i) {
            const int lane = static_cast<int>(i % 8);
            nodes[i / 8].centre.set_lane(lane, (boxes[i].centre() - bounds_.centre()).as<float>());
            nodes[i / 8].half_size.set_lane(lane, (boxes[i].size() / 2).as<float>());
            parents[i / 8].add(boxes[i]);
        }
        boxes = std::move(parents);
    }
    return levels;
}

void TriangleTree::find(const Corridor& corridor, std::vector<std::uint32_t>& found, bool any) const {
    found.clear();
    const auto& [from, to, reach, first_share, last_share] = corridor;
    if (!bounds_.overlaps({min(from, to) - reach, max(from, to) + reach}) || triangles_.empty()) return;
    // Any wider, and the boxes of absent children would be met too.
    const Corridor bounded{from, to, min(reach, Vec3::all(1e30)), first_share, last_share};
    deforms() ? Probe<true>::collect(*this, bounded, found, any) : Probe<false>::collect(*this, bounded, found, any);
}

std::optional<TriangleTree::RayHit> TriangleTree::intersect(const Ray& ray, double limit, double share,
                                                            bool any) const {
    // Most rays in a picture start outside the bounds and lead away.
    for (int axis = 0; axis < 3; ++axis) {
        if (ray.direction[axis] > 0 ? ray.origin[axis] > bounds_.high[axis] : ray.origin[axis] < bounds_.low[axis])
            return std::nullopt;
    }
    return deforms() ? Probe<true>::nearest(*this, ray, limit, share, any)
                     : Probe<false>::nearest(*this, ray, limit, share, any);
}

bool TriangleTree::encloses(const Vec3& point, double share) const {
    // A slanted ray, so that a lattice of points does not line up with the edges.
    return bounds_.overlaps({point, point}) && crosses_oddly({point, normalized(Vec3{0.9, 0.3137, 0.2713})}, share);
}

bool TriangleTree::crosses_oddly(Ray ray, double share) const {
    // Stepping past each hit counts a crossing on a shared edge once.
    const double step = 1e-8 * max_component(abs(bounds_.low) + abs(bounds_.high));
    bool odd = false;
    while (const auto hit = intersect(ray, infinity, share)) {
        odd = !odd;
        ray.origin = ray.at(hit->distance + step);
    }
    return odd;
}

}  // namespace mote
