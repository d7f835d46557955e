#include "io/meshes/polygons.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/math/portable_math.hpp"

namespace mote {
namespace {

/// Calls `visit(first, count)` with each face's corners.
template <class Visit>
void for_each_polygon(const Polygons& polygons, Visit visit) {
    std::size_t first = 0;
    for (const std::int32_t count : polygons.counts) {
        const auto size = static_cast<std::size_t>(count);
        if (size > polygons.indices.size() - first)
            throw Error("its faces have more corners than the {} that it lists", polygons.indices.size());
        if (size > TriangleMesh::max_polygon_vertices)
            throw Error("a face has {} corners, and the limit is {}", size, TriangleMesh::max_polygon_vertices);
        visit(first, size);
        first += size;
    }
}

}  // namespace

void Polygons::add_to(TriangleMesh& mesh, std::span<const Vec3> vertices) const {
    const auto first_vertex = static_cast<std::uint32_t>(mesh.vertices.size());
    if (!std::ranges::all_of(vertices, [](const Vec3& vertex) {
            return is_finite(vertex) && max_component(abs(vertex)) <= largest_float;
        }))
        throw Error("has a vertex that is not finite");
    mesh.vertices.insert(mesh.vertices.end(), vertices.begin(), vertices.end());
    std::vector<std::uint32_t> corners;
    std::vector<Uv> corner_uvs;
    for_each_polygon(*this, [&](std::size_t first, std::size_t count) {
        corners.clear();
        corner_uvs.clear();
        for (std::size_t i = 0; i < count; ++i) {
            const std::size_t corner = first + (is_clockwise ? count - 1 - i : i);
            if (static_cast<std::size_t>(indices[corner]) >= vertices.size())
                throw Error("a face names vertex {}, but there are only {}", indices[corner], vertices.size());
            corners.push_back(first_vertex + static_cast<std::uint32_t>(indices[corner]));
            if (!uvs.empty()) corner_uvs.push_back(uvs[corner]);
        }
        mesh.add_polygon(corners, corner_uvs);
    });
}

void Polygons::append(const Polygons& other, std::size_t first_vertex, bool is_mirrored) {
    const bool reverses = (other.is_clockwise != is_mirrored) != is_clockwise;
    const bool has_uvs = !uvs.empty() || !other.uvs.empty();
    if (has_uvs) uvs.resize(indices.size());
    for_each_polygon(other, [&](std::size_t first, std::size_t count) {
        counts.push_back(static_cast<std::int32_t>(count));
        for (std::size_t i = 0; i < count; ++i) {
            const std::size_t corner = first + (reverses ? count - 1 - i : i);
            indices.push_back(
                static_cast<std::int32_t>(first_vertex + static_cast<std::size_t>(other.indices[corner])));
            if (has_uvs) uvs.push_back(other.uvs.empty() ? Uv{} : other.uvs[corner]);
        }
    });
}

void Polygons::remove_faces(std::vector<std::int32_t> numbers) {
    if (numbers.empty()) return;
    std::ranges::sort(numbers);
    Polygons kept{{}, {}, {}, is_clockwise};
    std::int32_t number = 0;
    for_each_polygon(*this, [&](std::size_t first, std::size_t count) {
        if (std::ranges::binary_search(numbers, number++)) return;
        kept.counts.push_back(static_cast<std::int32_t>(count));
        for (std::size_t corner = first; corner < first + count; ++corner) {
            kept.indices.push_back(indices[corner]);
            if (!uvs.empty()) kept.uvs.push_back(uvs[corner]);
        }
    });
    *this = std::move(kept);
}

void Polygons::set_uvs(std::span<const double> numbers, std::size_t width, std::span<const std::int32_t> lookup,
                       bool is_per_vertex) {
    std::vector<Uv> found;
    for (std::size_t corner = 0; corner < indices.size() && width >= 2; ++corner) {
        std::size_t row = is_per_vertex ? static_cast<std::size_t>(indices[corner]) : corner;
        if (!lookup.empty()) row = row < lookup.size() ? static_cast<std::size_t>(lookup[row]) : numbers.size();
        if (row >= numbers.size() / width ||
            !(std::abs(numbers[row * width]) + std::abs(numbers[row * width + 1]) < 1e6))
            return;
        found.push_back({static_cast<float>(numbers[row * width]), static_cast<float>(numbers[row * width + 1])});
    }
    uvs = std::move(found);
}

}  // namespace mote
