#include "core/geometry/mesh/mesh_interior.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/geometry/mesh/weld.hpp"
#include "core/math/portable_math.hpp"

namespace mote {
namespace {

struct TriangleEdge {
    std::uint64_t ends;  ///< The two welded vertices, the lower one first.
    std::uint32_t triangle;
    int direction;  ///< 1 if the triangle runs along it from the lower to the higher, and otherwise −1.
};

/// Returns all edges, sorted by their welded vertices. A triangle with two coincident corners contributes none.
std::vector<TriangleEdge> welded_edges(const TriangleMesh& mesh) {
    const std::vector<std::uint32_t> welded = weld_by_position(mesh.vertices);
    std::vector<TriangleEdge> edges;
    edges.reserve(3 * mesh.triangles.size());
    for (std::uint32_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        const auto& [a, b, c] = mesh.triangles[triangle];
        const std::array<std::uint64_t, 4> ring{welded[a], welded[b], welded[c], welded[a]};
        if (std::ranges::adjacent_find(ring) != ring.end()) continue;
        for (std::size_t i = 0; i < 3; ++i)
            edges.push_back({min(ring[i], ring[i + 1]) << 32U | max(ring[i], ring[i + 1]), triangle,
                             ring[i] < ring[i + 1] ? 1 : -1});
    }
    std::ranges::sort(edges, {}, [](const TriangleEdge& edge) { return std::pair(edge.ends, edge.triangle); });
    return edges;
}

/// Calls `visit` once for each group of triangle edges that join the same two vertices.
template <class Visit>
void for_each_shared_edge(std::span<const TriangleEdge> edges, Visit visit) {
    for (std::size_t first = 0, end = 0; first < edges.size(); first = end) {
        while (end < edges.size() && edges[end].ends == edges[first].ends) ++end;
        visit(edges.subspan(first, end - first));
    }
}

/// A connected set of triangles, joined by edges that exactly two triangles share.
struct MeshPart {
    Bounds bounds;
    double volume = 0;         ///< Six times the signed volume, with all triangles wound like the first.
    double agreeing_area = 0;  ///< The area that the file winds that way, less the area that it does not.
    bool is_closed = true;
    int sign = 1;  ///< −1 to reverse that winding.
};

/// Gives each triangle its part, and the sign that winds it as the part's first.
std::vector<MeshPart> find_parts(const TriangleMesh& mesh, std::span<const TriangleEdge> edges,
                                 std::vector<std::uint32_t>& part_of, std::vector<std::int8_t>& signs) {
    struct Neighbour {
        std::uint32_t triangle = 0;
        std::int8_t agrees = 0;  ///< 1 if it is wound alike, −1 if not, and 0 for no neighbour.
    };
    std::vector<std::array<Neighbour, 3>> neighbours(mesh.triangles.size());
    for_each_shared_edge(edges, [&](std::span<const TriangleEdge> shared) {
        for (std::size_t side = 0; side < 2 && shared.size() == 2; ++side)
            *std::ranges::find(neighbours[shared[side].triangle], 0, &Neighbour::agrees) = {
                shared[1 - side].triangle, static_cast<std::int8_t>(-shared[0].direction * shared[1].direction)};
    });

    std::vector<MeshPart> parts;
    std::vector<std::uint32_t> waiting;
    for (std::uint32_t first = 0; first < signs.size(); ++first) {
        if (signs[first] != 0) continue;
        MeshPart& part = parts.emplace_back();
        const Vec3 origin = mesh.vertices[mesh.triangles[first][0]];
        signs[first] = 1;
        for (waiting.push_back(first); !waiting.empty();) {
            const std::uint32_t triangle = waiting.back();
            waiting.pop_back();
            part_of[triangle] = static_cast<std::uint32_t>(parts.size() - 1);
            const auto& [a, b, c] = mesh.triangles[triangle];
            const Vec3 area = cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a]);
            part.volume += signs[triangle] * dot(mesh.vertices[a] - origin, area);
            part.agreeing_area += signs[triangle] * length(area);
            for (const std::uint32_t corner : {a, b, c}) part.bounds.add(mesh.vertices[corner]);
            for (const Neighbour& next : neighbours[triangle]) {
                if (next.agrees == 0 || signs[next.triangle] != 0) continue;
                signs[next.triangle] = static_cast<std::int8_t>(signs[triangle] * next.agrees);
                waiting.push_back(next.triangle);
            }
        }
    }

    for_each_shared_edge(edges, [&](std::span<const TriangleEdge> shared) {
        if (shared.size() == 2) return;
        std::map<std::uint32_t, int> sums;
        for (const TriangleEdge& edge : shared) sums[part_of[edge.triangle]] += signs[edge.triangle] * edge.direction;
        for (const auto& [part, sum] : sums) parts[part].is_closed = parts[part].is_closed && sum == 0;
    });
    return parts;
}

/// Keeps each part as most of it is wound, but turns the whole, and then each closed part that is no cavity, outward.
/// The parts within one that is turned are turned with it, so that a mirrored copy keeps its cavities.
void orient_parts(std::vector<MeshPart>& parts, const TriangleMesh& mesh, std::span<const std::uint32_t> part_of,
                  std::span<const std::int8_t> signs) {
    for (MeshPart& part : parts) part.sign = part.agreeing_area < 0 ? -1 : 1;
    double volume = 0;
    for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
        const auto corner = [&](std::size_t k) { return mesh.vertices[mesh.triangles[i][k]] - mesh.vertices[0]; };
        volume += signs[i] * parts[part_of[i]].sign * dot(corner(0), cross(corner(1), corner(2)));
    }
    for (MeshPart& part : parts) part.sign *= volume < 0 ? -1 : 1;

    // The largest go first, so that each is settled before those that may lie in it.
    std::vector<MeshPart*> closed;
    for (MeshPart& part : parts) {
        if (part.is_closed && part.volume != 0) closed.push_back(&part);
    }
    std::ranges::stable_sort(closed, std::greater<>(), [](const MeshPart* part) { return std::abs(part->volume); });
    std::vector<const MeshPart*> turned;
    for (auto own = closed.begin(); own != closed.end(); ++own) {
        MeshPart& part = **own;
        const auto surrounds = [&](const MeshPart* other) {
            return min_component(min(part.bounds.low - other->bounds.low, other->bounds.high - part.bounds.high)) > 0;
        };
        if (std::ranges::any_of(turned, surrounds)) {
            part.sign = -part.sign;
        } else if (part.sign * part.volume < 0 && std::none_of(closed.begin(), own, surrounds)) {
            part.sign = -part.sign;
            turned.push_back(&part);
        }
    }
}

/// Returns ±1 for the side of the line from a to b on which the origin lies. The result is exactly opposite for the
/// line from b to a, and a tie is broken as if the origin were moved a little, so a ray never meets both or neither of
/// two triangles at their edge (Woop, Benthin and Wald 2013, "Watertight ray/triangle intersection").
int side_of_edge(const Vec3& a, const Vec3& b) {
    for (const double side : {a.x * b.y - a.y * b.x, a.y - b.y, b.x - a.x}) {
        if (side != 0) return side > 0 ? 1 : -1;
    }
    return 0;
}

}  // namespace

MeshInterior::MeshInterior(const TriangleMesh& mesh) : signs_(mesh.triangles.size()) {
    const std::vector<TriangleEdge> edges = welded_edges(mesh);
    for_each_shared_edge(edges, [&](std::span<const TriangleEdge> shared) { open_edges_ += shared.size() % 2; });
    if (open_edges_ > 0) {
        std::ranges::fill(signs_, 1);
        counts_parity_ = true;
        return;
    }

    std::vector<std::uint32_t> part_of(mesh.triangles.size());
    std::vector<MeshPart> parts = find_parts(mesh, edges, part_of, signs_);
    orient_parts(parts, mesh, part_of, signs_);
    for (std::size_t i = 0; i < signs_.size(); ++i)
        signs_[i] = static_cast<std::int8_t>(signs_[i] * parts[part_of[i]].sign);
    for_each_shared_edge(edges, [&](std::span<const TriangleEdge> shared) {
        int sum = 0;
        for (const TriangleEdge& edge : shared) sum += signs_[edge.triangle] * edge.direction;
        counts_parity_ = counts_parity_ || sum != 0;
    });
}

std::vector<MeshInterior::Crossing>& MeshInterior::crossings(const TriangleBvh& tree, const Ray& ray,
                                                             double fraction) const {
    thread_local std::vector<std::uint32_t> candidates;
    thread_local std::vector<Crossing> found;
    found.clear();
    const double beyond = length(ray.origin - tree.bounds().centre()) + length(tree.bounds().size());
    tree.find({ray.origin, ray.at(beyond), {}, fraction, fraction}, candidates);

    // The triangles are sheared so that the ray runs from the origin along Z, and Z is the distance.
    const int along = largest_axis(abs(ray.direction));
    const int across = (along + 1) % 3;
    const int up = (along + 2) % 3;
    const Vec3 slopes = Vec3{ray.direction[across], ray.direction[up], 1} / ray.direction[along];
    for (const std::uint32_t index : candidates) {
        Corners seen = tree.corners(index, fraction);
        for (Vec3& corner : seen) {
            const Vec3 offset = corner - ray.origin;
            corner = Vec3{offset[across], offset[up], 0} + Vec3{-slopes.x, -slopes.y, slopes.z} * offset[along];
        }
        const auto& [a, b, c] = seen;
        const int side = side_of_edge(a, b);
        if (side == 0 || side != side_of_edge(b, c) || side != side_of_edge(c, a)) continue;
        const Vec3 weights{cross(b, c).z, cross(c, a).z, cross(a, b).z};
        const double distance = dot(weights, Vec3{a.z, b.z, c.z}) / (weights.x + weights.y + weights.z);
        if (distance > 0) found.push_back({distance, (slopes.z > 0 ? side : -side) * signs_[tree.source(index)]});
    }
    return found;
}

bool MeshInterior::contains(const TriangleBvh& tree, const Vec3& point, double fraction) const {
    // The ray is slanted so that a lattice of points does not line up with the faces.
    return tree.bounds().overlaps({point, point}) &&
           starts_inside(tree, {point, normalized(Vec3{0.9, 0.3137, 0.2713})}, fraction);
}

bool MeshInterior::starts_inside(const TriangleBvh& tree, const Ray& ray, double fraction) const {
    int winding_number = 0;
    for (const Crossing& crossing : crossings(tree, ray, fraction)) winding_number += crossing.exit_sign;
    return is_inside(winding_number);
}

std::optional<double> MeshInterior::exit_distance(const TriangleBvh& tree, const Ray& ray, double fraction) const {
    std::vector<Crossing>& all = crossings(tree, ray, fraction);
    std::ranges::sort(all, {}, &Crossing::distance);
    int winding_number = 0;
    for (const Crossing& crossing : all) winding_number += crossing.exit_sign;
    if (!is_inside(winding_number)) return std::nullopt;
    for (std::size_t i = 0; i + 1 < all.size(); ++i) {
        winding_number -= all[i].exit_sign;
        // Where two parts touch, the ray enters one as it leaves the other.
        if (!is_inside(winding_number) && all[i + 1].distance > all[i].distance * (1 + 1e-9)) return all[i].distance;
    }
    return all.back().distance;
}

}  // namespace mote
