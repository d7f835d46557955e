#include "core/geometry/mesh/smooth_normals.hpp"

#include <numeric>

#include "core/geometry/mesh/weld.hpp"
#include "core/runtime/parallel_algorithms.hpp"

namespace mote {

// Faces are weighted as in Max 1999, "Weights for computing vertex normals from facet normals".
Buffer<CornerNormals> smooth_normals(std::span<const Vec3> vertices,
                                     std::span<const std::array<std::uint32_t, 3>> triangles, double crease_cosine) {
    // A counting sort lists the corners at each position.
    const std::vector<std::uint32_t> welded = weld_by_position(vertices);
    const auto vertex_of = [&](std::size_t corner) { return triangles[corner / 3][corner % 3]; };
    std::vector<std::uint32_t> starts(vertices.size() + 1);
    for (std::size_t corner = 0; corner < 3 * triangles.size(); ++corner) ++starts[welded[vertex_of(corner)]];
    std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
    Buffer<std::uint32_t> corners(3 * triangles.size());
    for (auto corner = static_cast<std::uint32_t>(corners.size()); corner-- > 0;)
        corners[--starts[welded[vertex_of(corner)]]] = corner;

    constexpr std::uint32_t max_neighbours = 512;
    Buffer<CornerNormals> normals(triangles.size());
    const auto smooth_fan = [&](std::span<const std::uint32_t> fan) {
        std::array<Vec3, max_neighbours> flat;
        std::array<Vec3, max_neighbours> weighted;
        for (std::size_t i = 0; i < fan.size(); ++i) {
            const auto edge = [&](std::uint32_t step) {
                return vertices[triangles[fan[i] / 3][(fan[i] + step) % 3]] - vertices[vertex_of(fan[i])];
            };
            const Vec3 product = cross(edge(1), edge(2));
            flat[i] = normalized(product);
            weighted[i] = flat[i] == Vec3{} ? Vec3{} : product / (length_squared(edge(1)) * length_squared(edge(2)));
        }
        for (std::size_t i = 0; i < fan.size(); ++i) {
            Vec3 sum{};
            for (std::size_t j = 0; j < fan.size(); ++j) {
                if (dot(flat[i], flat[j]) > crease_cosine) sum += weighted[j];
            }
            normals[fan[i] / 3][fan[i] % 3] = normalized(sum).as<float>();
        }
    };
    parallel_chunks(vertices.size(), parallel_grain_size, [&](std::size_t begin, std::size_t end) {
        for (std::size_t vertex = begin; vertex < end; ++vertex) {
            for (std::uint32_t first = starts[vertex]; first < starts[vertex + 1]; first += max_neighbours)
                smooth_fan(std::span(corners).subspan(first, min(max_neighbours, starts[vertex + 1] - first)));
        }
    });
    return normals;
}

}  // namespace mote
