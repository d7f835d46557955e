#include "render/paint/texel_grid.hpp"

#include <numeric>

#include "core/geometry/closest_point.hpp"

namespace mote {
namespace {

/// Texels this far outside a UV island are painted too, so that filtering shows no seam.
constexpr double gutter = 2;

/// One triangle both in texture space, in texels, and in 3D space.
struct UvTriangle {
    Triangle in_texture, in_space;

    UvTriangle(const TriangleMesh& mesh, std::size_t index, const Vec3& scale, int width, int height) {
        const auto corner = [&](std::size_t i) { return mesh.vertices[mesh.triangles[index][i]] * scale; };
        // A triangle in another tile of UV space wraps round into this one, as do its parts in the next.
        const auto& uvs = mesh.uvs[index];
        const auto tile = [&](std::size_t axis) {
            return std::floor((uvs[0][axis] + uvs[1][axis] + uvs[2][axis]) / 3);
        };
        const auto texel = [&](std::size_t i) {
            return Vec3{1.0 * width * (uvs[i][0] - tile(0)) - 0.5, height * (1.0 - uvs[i][1] + tile(1)) - 0.5, 0};
        };
        in_texture = Triangle::through(texel(0), texel(1), texel(2));
        in_space = Triangle::through(corner(0), corner(1), corner(2));
    }

    /// Calls `visit(texel, the triangle's nearest point, the distance to that)`.
    template <class Visit>
    void for_each_texel(int width, int height, Visit visit) const {
        if (in_texture.normal == Vec3{}) return;
        Bounds box;
        for (const Vec3& corner : in_texture.corners) box.add(corner);
        const Vec3i size{width, height, 0};
        const auto clipped = [&](const Vec3& place) {
            return min(max(place, (-size).as<double>()), (2 * size).as<double>()).as<int>();
        };
        for_each_cell(clipped(box.padded(gutter).low), clipped(box.padded(gutter).high), [&](const Vec3i& texel) {
            const ClosestPoint nearest = closest_point(in_texture, texel.as<double>(), closest_feature);
            if (nearest.distance <= gutter)
                visit(Vec3i{(texel.x + width) % width, (texel.y + height) % height, 0},
                      texel.as<double>() - nearest.normal * nearest.distance, nearest.distance);
        });
    }
};

}  // namespace

TexelGrid::TexelGrid(const TriangleMesh& mesh, const Vec3& scale, int width, int height, double reach) {
    const auto index_of = [&](const Vec3i& texel) { return static_cast<std::uint32_t>(texel.y * width + texel.x); };
    // From each texel to the nearest triangle.
    std::vector<float> distances(static_cast<std::size_t>(width) * height, 2 * gutter);
    for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
        UvTriangle(mesh, i, scale, width, height)
            .for_each_texel(width, height, [&](const Vec3i& texel, const Vec3& /*nearest*/, double distance) {
                distances[index_of(texel)] = min(distances[index_of(texel)], static_cast<float>(distance));
            });
    }
    for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
        const UvTriangle uv_triangle(mesh, i, scale, width, height);
        const double size = std::sqrt(uv_triangle.in_space.twice_area() / uv_triangle.in_texture.twice_area());
        uv_triangle.for_each_texel(width, height, [&](const Vec3i& texel, const Vec3& nearest, double distance) {
            if (static_cast<float>(distance) > distances[index_of(texel)]) return;
            const Vec3 position = blend(uv_triangle.in_space.corners, uv_triangle.in_texture.barycentrics(nearest));
            // The size is capped: a texel wider than the brush would thin the paint instead of smoothing its edge.
            texels_.push_back({position.as<float>(), static_cast<float>(min(size, reach)), index_of(texel)});
            bounds_.add(position);
            largest_texel_ = max(largest_texel_, min(size, reach));
        });
    }
    if (!texels_.empty()) sort_into_cells(reach);
}

void TexelGrid::sort_into_cells(double reach) {
    cell_ = max(reach / 2, max_component(bounds_.size()) / 200);
    size_ = (bounds_.size() / cell_).as<int>() + Vec3i::all(1);
    const auto place = [&](const Texel& texel) { return cell_index(cell_of(texel.position.as<double>())); };
    starts_.assign(cell_index({size_.x, 0, 0}) + 1, 0);
    for (const Texel& texel : texels_) ++starts_[place(texel)];
    std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
    std::vector<Texel> sorted(texels_.size());
    for (const Texel& texel : texels_) sorted[--starts_[place(texel)]] = texel;
    texels_ = std::move(sorted);
}

}  // namespace mote
