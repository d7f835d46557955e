#include "sim/cloth/cloth_patches.hpp"

#include "core/geometry/closest_point.hpp"
#include "core/runtime/parallel_algorithms.hpp"

namespace mote {
namespace {

constexpr std::size_t faces_per_patch = 24;
/// The widest cone of normals, as a chord of the unit sphere, within which cloth cannot meet itself: 54°.
constexpr double flat_chord = 0.9;

/// A patch's bounds and its cone of normals.
struct PatchShape {
    Bounds bounds;
    Vec3 axis{};
    double chord = 0;
};

PatchShape shape_of(const ClothSet& cloth, std::span<const std::uint32_t> faces, double padding) {
    PatchShape shape;
    std::array<Vec3, faces_per_patch> normals{};
    for (std::size_t i = 0; i < faces.size(); ++i) {
        const ClothSet::Face& face = cloth.faces[faces[i]];
        if (!face.is_whole) continue;
        const auto& [a, b, c] = face.corners;
        for (const std::uint32_t corner : face.corners) shape.bounds.add(cloth.start[corner]);
        shape.axis += normals[i] = normalized(cross(cloth.start[b] - cloth.start[a], cloth.start[c] - cloth.start[a]));
    }
    shape.axis = normalized(shape.axis);
    // A torn face has no normal, so it makes the cone too wide.
    for (const Vec3& normal : std::span(normals).first(faces.size()))
        shape.chord = max(shape.chord, length_squared(normal - shape.axis));
    shape.chord = std::sqrt(shape.chord);
    shape.bounds = shape.bounds.padded(padding);
    return shape;
}

/// The vertices, edges and triangles of a patch that lie in a region.
struct Elements {
    struct Element {
        ClothSet::Indices vertices;
        Bounds bounds;
    };

    void list(const ClothSet& cloth, std::span<const std::uint32_t> faces, double padding, const Bounds& region) {
        for (std::vector<Element>& own : by_size) own.clear();
        const auto add = [&](std::size_t size, const ClothSet::Indices& vertices) {
            Bounds bounds;
            for (const std::uint32_t vertex : vertices) bounds.add(cloth.start[vertex]);
            bounds = bounds.padded(padding);
            if (bounds.overlaps(region)) by_size[size - 1].push_back({vertices, bounds});
            return bounds.overlaps(region);
        };
        for (const std::uint32_t index : faces) {
            const ClothSet::Face& face = cloth.faces[index];
            if (!face.is_whole || !add(3, face.corners)) continue;
            for (std::size_t k = 0; k < 3; ++k) {
                const std::uint32_t corner = face.corners[k];
                if (face.owns_corner[k]) add(1, {corner, corner, corner});
                if (face.owns_edge[k]) add(2, {corner, face.corners[(k + 1) % 3], corner});
            }
        }
    }

    std::array<std::vector<Element>, 3> by_size;
};

void add_pairs(std::span<const Elements::Element> firsts, std::span<const Elements::Element> seconds, bool is_edges,
               std::vector<ElementPair>& pairs) {
    const bool is_same_list = firsts.data() == seconds.data();
    for (std::size_t i = 0; i < firsts.size(); ++i) {
        const ClothSet::Indices& own = firsts[i].vertices;
        for (const auto& [other, bounds] : seconds.subspan(is_same_list ? i + 1 : 0)) {
            if (!bounds.overlaps(firsts[i].bounds) || std::ranges::find_first_of(own, other) != own.end()) continue;
            pairs.push_back(is_edges ? ElementPair{{own[0], own[1], other[0], other[1]}, true}
                                     : ElementPair{{own[0], other[0], other[1], other[2]}, false});
        }
    }
}

}  // namespace

std::array<double, 4> ElementPair::closest_weights(const std::vector<Vec3>& positions) const {
    const auto at = [&](std::size_t i) { return positions[vertices[i]]; };
    if (!is_edges) {
        const Triangle triangle = Triangle::through(at(1), at(2), at(3));
        const ClosestPoint nearest = closest_point(triangle, at(0), closest_feature);
        const Vec3 weights = triangle.barycentrics(at(0) - nearest.normal * nearest.distance);
        return {1, -weights.x, -weights.y, -weights.z};
    }
    const Vec3 first = at(1) - at(0);
    const Vec3 second = at(3) - at(2);
    const Vec3 between = at(0) - at(2);
    const auto share = [](double part, double whole) { return whole > 0 ? std::clamp(part / whole, 0.0, 1.0) : 0.5; };
    const double both = dot(first, second);
    const double guess = share(both * dot(second, between) - length_squared(second) * dot(first, between),
                               length_squared(cross(first, second)));
    const double t = share(both * guess + dot(second, between), length_squared(second));
    const double s = share(both * t - dot(first, between), length_squared(first));
    return {1 - s, s, t - 1, -t};
}

ClothPatches::ClothPatches(const ClothSet& cloth) {
    std::vector<std::vector<std::uint32_t>> faces_at(cloth.rest.size());
    for (std::uint32_t i = 0; i < cloth.faces.size(); ++i) {
        for (const std::uint32_t corner : cloth.faces[i].corners) faces_at[corner].push_back(i);
    }
    const auto for_each_beside = [&](std::uint32_t face, auto visit) {
        for (const std::uint32_t corner : cloth.faces[face].corners) std::ranges::for_each(faces_at[corner], visit);
    };
    constexpr std::uint32_t none = ~0U;
    std::vector<std::uint32_t> patch_of(cloth.faces.size(), none);
    for (std::uint32_t seed = 0; seed < cloth.faces.size(); ++seed) {
        if (patch_of[seed] != none) continue;
        patch_of[seed] = static_cast<std::uint32_t>(patches_.size());
        std::vector<std::uint32_t>& faces = patches_.emplace_back(Patch{{seed}, {}}).faces;
        for (std::size_t i = 0; i < faces.size(); ++i) {
            for_each_beside(faces[i], [&](std::uint32_t other) {
                if (patch_of[other] == none && faces.size() < faces_per_patch)
                    patch_of[faces.emplace_back(other)] = patch_of[seed];
            });
        }
    }
    for (auto& [faces, adjoining] : patches_) {
        for (const std::uint32_t face : faces)
            for_each_beside(face, [&, &list = adjoining](std::uint32_t other) { list.push_back(patch_of[other]); });
        std::ranges::sort(adjoining);
        adjoining = {adjoining.begin(), std::unique(adjoining.begin(), adjoining.end())};
    }
}

std::vector<ElementPair> ClothPatches::find_pairs(const ClothSet& cloth, double margin) const {
    const auto padding_of = [&](std::size_t patch) {
        return (cloth.part_of(cloth.faces[patches_[patch].faces[0]].corners[0]).thickness + margin) / 2;
    };
    constexpr std::size_t patches_per_task = 32;
    std::vector<PatchShape> shapes(patches_.size());
    parallel_chunks(shapes.size(), patches_per_task, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) shapes[i] = shape_of(cloth, patches_[i].faces, padding_of(i));
    });
    std::vector<std::uint32_t> live;
    std::vector<Vec3> centres;
    double total = 0;
    const auto size_of = [&](std::uint32_t patch) {
        return std::pair(max_component(shapes[patch].bounds.size()), patch);
    };
    for (std::uint32_t i = 0; i < shapes.size(); ++i) {
        if (shapes[i].bounds.is_empty()) continue;
        live.push_back(i);
        centres.push_back(shapes[i].bounds.centre());
        total += size_of(i).first;
    }
    if (live.empty()) return {};
    const NeighbourGrid grid(centres, 2 * total / static_cast<double>(live.size()));

    const auto compare = [&](std::uint32_t a, std::uint32_t b, std::vector<ElementPair>& pairs) {
        if (size_of(b) > size_of(a) || !shapes[a].bounds.overlaps(shapes[b].bounds)) return;
        if (max(shapes[a].chord, shapes[b].chord) + length(shapes[a].axis - shapes[b].axis) / 2 < flat_chord &&
            std::ranges::binary_search(patches_[a].adjoining, b))
            return;
        thread_local Elements first;
        thread_local Elements second;
        first.list(cloth, patches_[a].faces, padding_of(a), shapes[b].bounds);
        if (first.by_size[2].empty()) return;
        if (a != b) second.list(cloth, patches_[b].faces, padding_of(b), shapes[a].bounds);
        const Elements& other = a != b ? second : first;
        add_pairs(first.by_size[0], other.by_size[2], false, pairs);
        if (a != b) add_pairs(other.by_size[0], first.by_size[2], false, pairs);
        add_pairs(first.by_size[1], other.by_size[1], true, pairs);
    };
    // The larger of two patches looks for the smaller.
    const auto pairs_of = [&](std::size_t begin, std::size_t end) {
        std::vector<ElementPair> pairs;
        for (const std::uint32_t patch : std::span(live).subspan(begin, end - begin)) {
            grid.for_each_run(shapes[patch].bounds.padded(size_of(patch).first / 2),
                              [&](std::size_t from, std::size_t to) {
                                  for (std::size_t rank = from; rank < to; ++rank)
                                      compare(patch, live[grid.source_of(rank)], pairs);
                              });
        }
        return pairs;
    };
    std::vector<ElementPair> all;
    parallel_append(all, live.size(), patches_per_task, pairs_of);
    return all;
}

}  // namespace mote
