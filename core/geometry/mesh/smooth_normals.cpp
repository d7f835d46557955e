#include "core/geometry/mesh/smooth_normals.hpp"

#include <algorithm>
#include <tuple>

namespace mote {

// Faces are weighted as in Max 1999, "Weights for computing vertex normals from facet normals".
std::vector<CornerNormals> smooth_normals(const TriangleBvh& tree, double fraction, double crease_cosine) {
    std::vector<Triangle> triangles(tree.triangles().size());
    for (std::size_t i = 0; i < triangles.size(); ++i) triangles[i] = tree.triangle(i, fraction);
    constexpr std::size_t max_neighbours = 512;
    const auto position = [&](std::size_t corner) { return triangles[corner / 3].corners[corner % 3]; };
    const auto weighted_normal = [&](std::size_t corner) {
        const auto& corners = triangles[corner / 3].corners;
        const Vec3 a = corners[(corner + 1) % 3] - position(corner);
        const Vec3 b = corners[(corner + 2) % 3] - position(corner);
        return cross(a, b) / (length_squared(a) * length_squared(b));
    };

    std::vector<std::size_t> corners(3 * triangles.size());
    for (std::size_t i = 0; i < corners.size(); ++i) corners[i] = i;
    std::ranges::stable_sort(corners, {}, [&](std::size_t corner) {
        const Vec3 p = position(corner);
        return std::tuple(p.x, p.y, p.z);
    });

    std::vector<CornerNormals> normals(triangles.size());
    for (std::size_t begin = 0, end = 0; begin < corners.size(); begin = end) {
        while (end < corners.size() && end - begin < max_neighbours &&
               position(corners[end]) == position(corners[begin]))
            ++end;
        for (std::size_t i = begin; i < end; ++i) {
            Vec3 sum{};
            for (std::size_t j = begin; j < end; ++j) {
                if (dot(triangles[corners[i] / 3].normal, triangles[corners[j] / 3].normal) > crease_cosine)
                    sum += weighted_normal(corners[j]);
            }
            normals[corners[i] / 3][corners[i] % 3] = normalized(sum).as<float>();
        }
    }
    return normals;
}

}  // namespace mote
