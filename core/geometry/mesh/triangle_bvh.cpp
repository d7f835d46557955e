#include "core/geometry/mesh/triangle_bvh.hpp"

#include <algorithm>

#include "core/geometry/mesh/bifrustum.hpp"
#include "core/geometry/spatial_order.hpp"
#include "core/runtime/parallel_algorithms.hpp"
#include "core/simd/kernel.hpp"
#include "core/simd/prefetch.hpp"

namespace mote {
namespace {

Triangle placed(const TriangleMesh& mesh, std::size_t index, const Pose& pose) {
    const auto& [a, b, c] = mesh.triangles[index];
    return Triangle::through(pose.to_world(mesh.vertices[a]), pose.to_world(mesh.vertices[b]),
                             pose.to_world(mesh.vertices[c]));
}

constexpr std::size_t triangles_per_task = 8192;

/// True if the ray's line passes two edges on different sides, by far more than the margin of `covers`.
bool clearly_misses(const Ray& ray, const Corners& corners, double margin) {
    const Vec3 first = corners[1] - corners[0];
    const Vec3 second = corners[2] - corners[0];
    const Vec3 moment = cross(corners[0] - ray.origin, ray.direction);
    const double a = -dot(moment, first);
    const double b = dot(moment, second);
    const Vec3 sides{a, b, dot(cross(first, second), ray.direction) - a - b};
    const double tolerance = 16 * margin * max_component(abs(first) + abs(second));
    return min_component(sides) < -tolerance && max_component(sides) > tolerance;
}

/// True if the triangle's normal, or that of one of its edges, separates it from a swept box. `extent` returns the
/// least and the greatest height of the triangle along an axis, above a point.
template <class Extent>
bool is_separated(const TriangleBvh::SweptBox& box, const Corners& corners, const Vec3& normal, Extent extent) {
    const Vec3 along = box.to - box.from;
    const auto separates = [&](const Vec3& axis) {
        const auto [low, high] = extent(axis, box.from);
        const double travel = dot(axis, along);
        const double reach = dot(abs(axis), box.reach);
        return low > max(travel, 0.0) + reach || high < min(travel, 0.0) - reach;
    };
    return separates(normal) || separates(cross(normal, corners[1] - corners[0])) ||
           separates(cross(normal, corners[2] - corners[1])) || separates(cross(normal, corners[0] - corners[2]));
}

std::pair<double, double> extent_along(const Corners& corners, const Vec3& axis, const Vec3& origin) {
    const Vec3 heights{dot(axis, corners[0] - origin), dot(axis, corners[1] - origin), dot(axis, corners[2] - origin)};
    return {min_component(heights), max_component(heights)};
}

}  // namespace

/// A depth-first traversal for a ray or a swept box, with slab tests on eight boxes at once. The tests are in single
/// precision, and the query is widened by the largest rounding error, so no candidate is missed.
template <bool Deforms>
class TriangleBvh::Traversal {
public:
    Traversal(const TriangleBvh& tree, const SweptBox& swept_box, const Vec3& along) : tree_(tree) {
        const Vec3 origin = swept_box.from - tree.bounds_.centre();
        const double rounding = 5e-7 * max_component(abs(origin) + tree.bounds_.size());
        origin_ = broadcast(origin.as<float>());
        inverse_ = broadcast(safe_reciprocal(along).as<float>());
        reach_ = broadcast((swept_box.reach + Vec3::all(rounding)).as<float>());
        if constexpr (Deforms) {
            fraction_ = broadcast(Vec3::all((swept_box.begin_fraction + swept_box.end_fraction) / 2).as<float>());
            spread_ = broadcast(Vec3::all((swept_box.end_fraction - swept_box.begin_fraction) / 2).as<float>());
        }
    }

    /// Calls `visit(triangle)` where a triangle's box is met before `limit`, which `visit` may shorten. A ray sees one
    /// deformation fraction, and takes the nearest boxes first.
    template <bool IsRay, class Visit>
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
            const Node node = node_at<!IsRay>(level, index);
            const Vec3x8 middle = (node.centre - origin_) * inverse_;
            const Vec3x8 half = (node.half_size + reach_) * abs(inverse_);
            const Vec3x8 near = middle - half;
            const Vec3x8 far = middle + half;
            const Float8 entry = max(max(near.x, near.y), max(near.z, broadcast(0.0F)));
            const Float8 exit = min(min(far.x, far.y), min(far.z, broadcast(limit)));
            path[level] = {entry, index, movemask(entry <= exit)};
            // Only the lowest levels are prefetched, since the upper ones stay in the cache.
            for (unsigned met = path[level].waiting; level < 3 && met != 0;)
                prefetch_child(level, 8 * index + static_cast<std::uint32_t>(pop_lowest_lane(met)));
        };
        for (enter(0); level < tree_.levels_.size() && limit >= 0;) {
            Visited& here = path[level];
            if (here.waiting == 0) {
                ++level;
                continue;
            }
            int lane = pop_lowest_lane(here.waiting);
            if (IsRay && level > 0) {
                for (unsigned others = here.waiting; others != 0;) {
                    const int other = pop_lowest_lane(others);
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

    MOTE_KERNEL static void collect(const TriangleBvh& tree, const SweptBox& swept_box,
                                    std::vector<std::uint32_t>& found, bool any) {
        float limit = 1.000001F;
        SweptBox widened = swept_box;
        widened.reach +=
            Vec3::all(1e-12 * max_component(abs(swept_box.from) + abs(swept_box.to) + tree.bounds_.size()));
        Traversal(tree, swept_box, swept_box.to - swept_box.from)
            .template traverse<false>(limit, [&](std::uint32_t triangle) {
                if (misses(tree, widened, triangle)) return;
                found.push_back(triangle);
                if (any) limit = -1;
            });
    }

    MOTE_KERNEL static std::optional<RayHit> nearest(const TriangleBvh& tree, const Ray& ray, double limit,
                                                     double fraction, bool any) {
        std::optional<RayHit> hit;
        const double margin = 1e-10 * max_component(abs(ray.origin) + tree.bounds_.size());  // Seals shared edges.
        const auto loosely = [](double distance) { return static_cast<float>(min(distance * 1.000001, 1e30)); };
        float box_limit = loosely(limit);
        const Traversal traversal(tree, {ray.origin, {}, {}, fraction, fraction}, ray.direction);
        traversal.template traverse<true>(box_limit, [&](std::uint32_t index) {
            const Corners corners = Deforms ? tree.corners(index, fraction) : tree.triangles_[index].corners;
            if (clearly_misses(ray, corners, margin)) return;
            const Triangle triangle =
                Deforms ? Triangle::through(corners[0], corners[1], corners[2]) : tree.triangles_[index];
            const double distance = -triangle.signed_distance(ray.origin) / dot(triangle.normal, ray.direction);
            if (distance > 0 && distance < limit && triangle.covers(ray.at(distance), margin)) {
                hit = {distance, index};
                limit = distance;
                box_limit = any ? -1 : loosely(distance);
            }
        });
        return hit;
    }

private:
    /// A deforming triangle stays within the hull of its first and its last corners.
    static bool misses(const TriangleBvh& tree, const SweptBox& swept_box, std::uint32_t index) {
        if constexpr (!Deforms) {
            const Triangle& triangle = tree.triangles_[index];
            return is_separated(
                swept_box, triangle.corners, triangle.normal,
                [&](const Vec3& axis, const Vec3& origin) { return extent_along(triangle.corners, axis, origin); });
        }
        const Corners first = tree.corners(index, swept_box.begin_fraction);
        const Corners last = tree.corners(index, swept_box.end_fraction);
        return is_separated(swept_box, first, cross(first[1] - first[0], first[2] - first[0]),
                            [&](const Vec3& axis, const Vec3& origin) {
                                const auto [early_low, early_high] = extent_along(first, axis, origin);
                                const auto [late_low, late_high] = extent_along(last, axis, origin);
                                return std::pair(min(early_low, late_low), max(early_high, late_high));
                            });
    }

    template <bool Spreads>
    Node node_at(std::size_t level, std::uint32_t index) const {
        const Node& node = tree_.levels_[level][index];
        if constexpr (!Deforms) return node;
        const Node& shift = tree_.level_shifts_[level][index];
        const Node middle{node.centre + shift.centre * fraction_, node.half_size + shift.half_size * fraction_};
        if constexpr (!Spreads) return middle;
        return {middle.centre, middle.half_size + (abs(shift.centre) + abs(shift.half_size)) * spread_};
    }

    void prefetch_child(std::size_t level, std::uint32_t child) const {
        const auto fetch = [](const auto& item) { prefetch_bytes(&item, sizeof item + 1); };
        if (level == 0) return Deforms ? fetch(tree_.ends_[child]) : fetch(tree_.triangles_[child]);
        fetch(tree_.levels_[level - 1][child]);
        if (Deforms) fetch(tree_.level_shifts_[level - 1][child]);
    }

    const TriangleBvh& tree_;
    Vec3x8 origin_{}, inverse_{}, reach_{};
    Vec3x8 fraction_{}, spread_{};  // The middle of the deformation fractions, and half their range.
};

std::vector<std::uint32_t> TriangleBvh::spatial_order(const TriangleMesh& mesh, const Pose& pose,
                                                      bool keeps_degenerate) {
    constexpr std::uint32_t left_out = ~0U;
    Buffer<IndexedPoint> centres(mesh.triangles.size());
    parallel_chunks(centres.size(), triangles_per_task, [&](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index) {
            const auto [corners, normal] = placed(mesh, index, pose);
            centres[index] = {((corners[0] + corners[1] + corners[2]) / 3 - pose.position).as<float>(),
                              keeps_degenerate || normal != Vec3{} ? static_cast<std::uint32_t>(index) : left_out};
        }
    });
    std::erase_if(centres, [](const IndexedPoint& centre) { return centre.index == left_out; });
    sort_spatially(centres, SplitMethod::plain);
    std::vector<std::uint32_t> order(centres.size());
    std::ranges::transform(centres, order.begin(), &IndexedPoint::index);
    return order;
}

TriangleBvh::TriangleBvh(const TriangleMesh& mesh, const Pose& pose) : sources_(spatial_order(mesh, pose, false)) {
    triangles_.resize(sources_.size());
    parallel_chunks(sources_.size(), triangles_per_task, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) triangles_[i] = placed(mesh, sources_[i], pose);
    });
    clearances_ = std::vector<std::atomic<Clearance>>(sources_.size());
    build();
}

TriangleBvh::TriangleBvh(const TriangleMesh& mesh, std::vector<std::uint32_t> order, std::span<const Vec3f> from,
                         std::span<const Vec3f> to)
    : sources_(std::move(order)) {
    triangles_.resize(sources_.size());
    ends_.resize(sources_.size());
    parallel_chunks(sources_.size(), triangles_per_task, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            const auto& [a, b, c] = mesh.triangles[sources_[i]];
            triangles_[i] = Triangle::through(from[a].as<double>(), from[b].as<double>(), from[c].as<double>());
            ends_[i] = {{{from[a], to[a]}, {from[b], to[b]}, {from[c], to[c]}}};
        }
    });
    build();
}

Corners TriangleBvh::shift(std::size_t index) const {
    const auto way = [&](std::size_t i) { return ends_[index][i][1].as<double>() - ends_[index][i][0].as<double>(); };
    return deforms() ? Corners{way(0), way(1), way(2)} : Corners{};
}

Corners TriangleBvh::corners(std::size_t index, double fraction) const {
    if (!deforms()) return triangles_[index].corners;
    const Corners ways = shift(index);
    const auto corner = [&](std::size_t i) { return ends_[index][i][0].as<double>() + fraction * ways[i]; };
    return {corner(0), corner(1), corner(2)};
}

Triangle TriangleBvh::triangle(std::size_t index, double fraction) const {
    if (!deforms()) return triangles_[index];
    const auto [a, b, c] = corners(index, fraction);
    return Triangle::through(a, b, c);
}

Bounds TriangleBvh::swept_bounds(std::size_t index) const {
    Bounds box;
    for (int end = 0; end <= (deforms() ? 1 : 0); ++end) {
        for (const Vec3& corner : corners(index, end)) box.add(corner);
    }
    return box;
}

// A small hierarchy is as quick as the grid. The margin covers the rounding of deformed corners and of queries.
void TriangleBvh::fill_occupancy() {
    constexpr std::size_t least_triangles = 512;
    if (triangles_.size() <= least_triangles) return;
    const double margin = 1e-7 * max_component(abs(bounds_.low) + abs(bounds_.high));
    const auto of_chunk = [&](std::size_t begin, std::size_t end) {
        OccupancyGrid part(bounds_);
        for (std::size_t i = begin; i < end; ++i) part.add(swept_bounds(i).padded(margin));
        return part;
    };
    occupancy_ = OccupancyGrid(bounds_);
    for (const OccupancyGrid& part : parallel_map_chunks(triangles_.size(), triangles_per_task, of_chunk))
        occupancy_.add(part);
}

void TriangleBvh::build() {
    if (triangles_.empty()) return;
    const auto parts =
        parallel_map_chunks(triangles_.size(), triangles_per_task, [&](std::size_t begin, std::size_t end) {
            Bounds part;
            for (std::size_t i = begin; i < end; ++i) part.add(swept_bounds(i));
            return part;
        });
    for (const Bounds& part : parts) bounds_.add(part);
    fill_occupancy();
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

TriangleBvh::Levels TriangleBvh::boxes_at(double fraction) const {
    const Node without_children{{}, broadcast(Vec3f::all(-std::numeric_limits<float>::max() / 4))};
    Levels levels;
    std::vector<Bounds> boxes;  // The boxes of the level below; empty while that level is the triangles.
    const auto box_of = [&](std::size_t i) {
        if (!boxes.empty()) return boxes[i];
        Bounds box;
        for (const Vec3& corner : corners(i, fraction)) box.add(corner);
        return box;
    };
    for (std::size_t count = triangles_.size(); levels.empty() || count > 1; count = boxes.size()) {
        std::vector<Bounds> parents(chunk_count(count, 8));
        Buffer<Node>& nodes = levels.emplace_back(parents.size());
        parallel_chunks(count, triangles_per_task, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) {
                const int lane = static_cast<int>(i % 8);
                const Bounds box = box_of(i);
                if (lane == 0) nodes[i / 8] = without_children;
                nodes[i / 8].centre.set_lane(lane, (box.centre() - bounds_.centre()).as<float>());
                nodes[i / 8].half_size.set_lane(lane, (box.size() / 2).as<float>());
                parents[i / 8].add(box);
            }
        });
        boxes = std::move(parents);
    }
    return levels;
}

void TriangleBvh::traverse(const SweptBox& swept_box, std::vector<std::uint32_t>& found, bool any) const {
    const auto& [from, to, reach, begin_fraction, end_fraction] = swept_box;

    // The reach is capped, or the boxes of absent children would be met too.
    const SweptBox bounded{from, to, min(reach, Vec3::all(1e30)), begin_fraction, end_fraction};
    deforms() ? Traversal<true>::collect(*this, bounded, found, any)
              : Traversal<false>::collect(*this, bounded, found, any);
}

bool TriangleBvh::touches_only(std::uint32_t triangle, const SweptBox& swept_box) const {
    if (deforms()) return false;
    const double share =
        Bifrustum(triangles_[triangle]).share_holding(swept_box.from, swept_box.to, swept_box.reach, 2 * rounding());
    return share < 1 && share < clear_share(triangle);
}

TriangleBvh::Clearance TriangleBvh::find_clearance(std::uint32_t triangle) const {
    const Bifrustum space(triangles_[triangle]);
    const Bounds box = swept_bounds(triangle).padded(space.height());
    std::vector<std::uint32_t> near;
    find({box.centre(), box.centre(), box.size() / 2}, near);
    Clearance clearance = unknown_clearance + 1;
    for (const std::uint32_t other : near) {
        while (other != triangle && clear_shares[clearance] > 0 &&
               space.is_entered_by(triangles_[other].corners, clear_shares[clearance], rounding()))
            ++clearance;
    }
    clearances_[triangle].store(clearance, std::memory_order_relaxed);
    return clearance;
}

std::optional<TriangleBvh::RayHit> TriangleBvh::intersect(const Ray& ray, double limit, double fraction,
                                                          bool any) const {
    if (points_away_from(ray, bounds_)) return std::nullopt;
    return deforms() ? Traversal<true>::nearest(*this, ray, limit, fraction, any)
                     : Traversal<false>::nearest(*this, ray, limit, fraction, any);
}

}  // namespace mote
