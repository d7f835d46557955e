#include "core/shapes/cloth_topology.hpp"

#include <algorithm>
#include <map>

namespace mote {
namespace {

void assign_tear_bits(ClothTopology& topology) {
    std::vector<std::uint8_t> used(topology.mesh.vertices.size());
    for (std::size_t i = 0; i < topology.mesh.triangles.size(); ++i) {
        auto& triangle = topology.mesh.triangles[i];
        // The hub of a fan has more triangles than bits, so the rest begin at another corner.
        for (int turn = 0; turn < 2 && used[triangle[0]] == 31; ++turn) {
            std::ranges::rotate(triangle, triangle.begin() + 1);
            if (!topology.mesh.uvs.empty()) std::ranges::rotate(topology.mesh.uvs[i], topology.mesh.uvs[i].begin() + 1);
        }
        topology.tear_bits.push_back(used[triangle[0]]);
        if (used[triangle[0]] < 31) ++used[triangle[0]];
    }
}

}  // namespace

ClothTopology ClothTopology::of_line(std::span<const Vec3> points) { return of_grid(points, 1); }

ClothTopology ClothTopology::of_grid(std::span<const Vec3> points, std::uint32_t columns) {
    ClothTopology topology;
    topology.mesh.vertices.assign(points.begin(), points.end());
    const auto rows = static_cast<std::uint32_t>(points.size() / columns);
    // The texture is laid out as seen from above, with -Z at the top.
    const auto uv_of = [&](std::uint32_t point) {
        const std::uint32_t row = point / columns;
        return Uv{static_cast<float>(point % columns) / static_cast<float>(columns - 1),
                  1 - static_cast<float>(row) / static_cast<float>(rows - 1)};
    };
    const auto add_triangle = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
        topology.mesh.triangles.push_back({a, b, c});
        topology.mesh.uvs.push_back({uv_of(a), uv_of(b), uv_of(c)});
    };
    for (std::uint32_t point = 0; point < points.size(); ++point) {
        const std::uint32_t x = point % columns;
        const std::uint32_t z = point / columns;
        const std::uint32_t below = point + columns;
        if (x + 1 < columns) topology.edges.push_back({point, point + 1});
        if (z + 1 < rows) topology.edges.push_back({point, below});
        if (x + 2 < columns) topology.bends.push_back({point, point + 2});
        if (z + 2 < rows) topology.bends.push_back({point, below + columns});
        if (x + 1 == columns || z + 1 == rows) continue;
        topology.shears.insert(topology.shears.end(), {{point, below + 1}, {point + 1, below}});
        add_triangle(point, below, below + 1);
        add_triangle(point, below + 1, point + 1);
    }
    assign_tear_bits(topology);
    return topology;
}

ClothTopology ClothTopology::of_mesh(const TriangleMesh& source) {
    ClothTopology topology;
    std::map<std::array<double, 3>, std::uint32_t> by_place;
    std::vector<std::uint32_t> point_of;
    for (const Vec3& vertex : source.vertices) {
        const auto [entry, is_new] =
            by_place.try_emplace({vertex.x, vertex.y, vertex.z}, static_cast<std::uint32_t>(by_place.size()));
        if (is_new) topology.mesh.vertices.push_back(vertex);
        point_of.push_back(entry->second);
    }
    std::map<Edge, std::uint32_t> across;  // Maps each edge to the far corner of its first triangle.
    for (std::size_t i = 0; i < source.triangles.size(); ++i) {
        std::array<std::uint32_t, 3> corners = source.triangles[i];
        for (std::uint32_t& corner : corners) corner = point_of[corner];
        if (corners[0] == corners[1] || corners[1] == corners[2] || corners[2] == corners[0]) continue;
        topology.mesh.triangles.push_back(corners);
        if (!source.uvs.empty()) topology.mesh.uvs.push_back(source.uvs[i]);
        for (int side = 0; side < 3; ++side, std::ranges::rotate(corners, corners.begin() + 1)) {
            const auto [entry, is_new] =
                across.try_emplace({min(corners[0], corners[1]), max(corners[0], corners[1])}, corners[2]);
            if (is_new) topology.edges.push_back(entry->first);
            if (entry->second != corners[2]) topology.bends.push_back({entry->second, corners[2]});
        }
    }
    assign_tear_bits(topology);
    return topology;
}

}  // namespace mote
