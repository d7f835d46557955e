#include "core/geometry/mesh_smoothing.hpp"

#include <cmath>
#include <numeric>
#include <span>

#include "core/parallel.hpp"

namespace mote {
namespace {

/// The neighbours of each vertex of a closed mesh.
class VertexRings {
public:
    // Each neighbour follows a vertex in exactly one triangle.
    explicit VertexRings(const ShadedMesh& mesh) : first_(mesh.vertices.size() + 1) {
        for (const auto& triangle : mesh.triangles) {
            for (const std::uint32_t corner : triangle) ++first_[corner];
        }
        std::inclusive_scan(first_.begin(), first_.end(), first_.begin());
        neighbours_.resize(first_.back());
        for (const auto& triangle : mesh.triangles) {
            for (std::size_t i = 0; i < 3; ++i) neighbours_[--first_[triangle[i]]] = triangle[(i + 1) % 3];
        }
    }

    std::span<const std::uint32_t> of(std::size_t vertex) const {
        return std::span(neighbours_).subspan(first_[vertex], first_[vertex + 1] - first_[vertex]);
    }

    /// Takes `steps` steps. Each moves every value toward its neighbours' mean, by `share_at(step)` of the way.
    template <class T, class Share>
    void relax(std::vector<T>& values, int steps, Share share_at) const {
        std::vector<T> next(values.size());
        for (int step = 0; step < steps; ++step) {
            const float share = share_at(step);
            parallel_chunks(values.size(), 4096, [&](std::size_t begin, std::size_t end) {
                for (std::size_t i = begin; i < end; ++i) {
                    T pull{};
                    for (const std::uint32_t other : of(i)) pull += values[other] - values[i];
                    next[i] = values[i] + pull * (share / static_cast<float>(greater<std::size_t>(of(i).size(), 1)));
                }
            });
            values.swap(next);
        }
    }

private:
    std::vector<std::size_t> first_;
    std::vector<std::uint32_t> neighbours_;
};

/// The connected pieces of a mesh: drops, bubbles and bodies of liquid.
class MeshPieces {
public:
    struct Size {
        double volume = 0, area = 0;
    };

    MeshPieces(const ShadedMesh& mesh, const VertexRings& rings) : piece_of_(mesh.vertices.size(), none) {
        std::vector<std::uint32_t> waiting;
        for (std::uint32_t first = 0; first < piece_of_.size(); ++first) {
            if (piece_of_[first] != none) continue;
            piece_of_[first] = static_cast<std::uint32_t>(origins_.size());
            origins_.push_back(mesh.vertices[first].position.as<double>());
            for (waiting.push_back(first); !waiting.empty();) {
                const std::uint32_t vertex = waiting.back();
                waiting.pop_back();
                for (const std::uint32_t other : rings.of(vertex)) {
                    if (std::exchange(piece_of_[other], piece_of_[first]) == none) waiting.push_back(other);
                }
            }
        }
    }

    std::size_t piece_of(std::size_t vertex) const { return piece_of_[vertex]; }

    std::vector<Size> sizes(const ShadedMesh& mesh) const {
        std::vector<Size> sizes(origins_.size());
        for (const auto& [a, b, c] : mesh.triangles) {
            const auto at = [&, origin = origins_[piece_of_[a]]](std::uint32_t vertex) {
                return mesh.vertices[vertex].position.as<double>() - origin;
            };
            const Vec3 area = cross(at(b) - at(a), at(c) - at(a)) / 2;
            sizes[piece_of_[a]].volume += dot(at(a), area) / 3;
            sizes[piece_of_[a]].area += length(area);
        }
        return sizes;
    }

private:
    static constexpr std::uint32_t none = ~0U;

    std::vector<std::uint32_t> piece_of_;
    std::vector<Vec3> origins_;  // A point of each piece.
};

/// Taubin 1995, "A signal processing approach to fair surface design": a step toward the neighbours, and a slightly
/// longer one away. That takes a drop or a thread a few voxels wide for a ripple, and shrinks it to nothing. A true
/// ripple moves both in and out, so the local mean of the movement along the normals is then undone.
void remove_ripples(ShadedMesh& mesh, const VertexRings& rings, int passes, int averaging_steps) {
    std::vector<Vec3f> positions(mesh.vertices.size());
    std::ranges::transform(mesh.vertices, positions.begin(), &ShadedMesh::Vertex::position);
    rings.relax(positions, 2 * passes, [](int step) { return step % 2 == 0 ? 0.62F : -0.625F; });

    std::vector<float> sinkings(positions.size());
    for (std::size_t i = 0; i < positions.size(); ++i)
        sinkings[i] = dot(mesh.vertices[i].position - positions[i], mesh.vertices[i].normal);
    rings.relax(sinkings, averaging_steps, [](int /*step*/) { return 0.62F; });
    for (std::size_t i = 0; i < positions.size(); ++i)
        mesh.vertices[i].position = positions[i] + mesh.vertices[i].normal * sinkings[i];
    find_normals(mesh);
}

}  // namespace

void find_normals(ShadedMesh& mesh) {
    std::vector<Vec3> sums(mesh.vertices.size());
    const auto at = [&](std::uint32_t vertex) { return mesh.vertices[vertex].position.as<double>(); };
    for (const auto& [a, b, c] : mesh.triangles) {
        const Vec3 area = cross(at(b) - at(a), at(c) - at(a));
        for (const std::uint32_t corner : {a, b, c}) sums[corner] += area;
    }
    for (std::size_t i = 0; i < sums.size(); ++i)
        mesh.vertices[i].normal = sums[i] != Vec3{} ? normalized(sums[i]).as<float>() : Vec3f{0, 1, 0};
}

void smooth_mesh(ShadedMesh& mesh, int passes) {
    if (passes == 0) return;
    const VertexRings rings(mesh);
    const MeshPieces pieces(mesh, rings);
    const std::vector<MeshPieces::Size> before = pieces.sizes(mesh);

    // The mean is taken over a patch wider than the ripples that so many passes remove.
    const auto averaging_steps = static_cast<int>(8 + 4 * std::sqrt(passes));
    constexpr int passes_at_once = 50;
    find_normals(mesh);
    for (int left = passes; left > 0; left -= passes_at_once) {
        remove_ripples(mesh, rings, lesser(left, passes_at_once), averaging_steps);
        // Each piece gets back its volume, by Newton's method on an offset along the normals.
        for (int iteration = 0; iteration < 2; ++iteration) {
            const std::vector<MeshPieces::Size> now = pieces.sizes(mesh);
            for (std::size_t i = 0; i < mesh.vertices.size(); ++i) {
                const std::size_t piece = pieces.piece_of(i);
                const double area = greater(now[piece].area, before[piece].area / 2);
                const double offset = area > 0 ? (before[piece].volume - now[piece].volume) / area : 0;
                mesh.vertices[i].position += mesh.vertices[i].normal * static_cast<float>(offset);
            }
        }
    }
    find_normals(mesh);
}

}  // namespace mote
