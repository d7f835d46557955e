#include "core/geometry/mesh/mesh_smoothing.hpp"

#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include "core/runtime/parallel.hpp"

namespace mote {
namespace {

/// The one-ring of triangles around each vertex of a closed mesh.
class VertexRings {
public:
    /// The other two corners of a triangle, in order. Each neighbour is the `next` of exactly one.
    struct Corner {
        std::uint32_t next, previous;
    };

    explicit VertexRings(const ShadedMesh& mesh) : first_(mesh.vertices.size() + 1) {
        for (const auto& triangle : mesh.triangles) {
            for (const std::uint32_t corner : triangle) ++first_[corner];
        }
        std::inclusive_scan(first_.begin(), first_.end(), first_.begin());
        corners_.resize(first_.back());
        for (const auto& triangle : mesh.triangles) {
            for (std::size_t i = 0; i < 3; ++i)
                corners_[--first_[triangle[i]]] = {triangle[(i + 1) % 3], triangle[(i + 2) % 3]};
        }
    }

    std::span<const Corner> of(std::size_t vertex) const {
        return std::span(corners_).subspan(first_[vertex], first_[vertex + 1] - first_[vertex]);
    }

    /// Calls `visit(vertex, ring)` in parallel for each vertex that has triangles.
    template <class Visit>
    void for_each(Visit visit) const {
        parallel_chunks(first_.size() - 1, 4096, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) {
                if (!of(i).empty()) visit(i, of(i));
            }
        });
    }

private:
    std::vector<std::size_t> first_;
    std::vector<Corner> corners_;
};

/// The connected components of a mesh: drops, bubbles and bodies of liquid.
class ConnectedComponents {
public:
    struct Size {
        double volume = 0, area = 0;
    };

    ConnectedComponents(const ShadedMesh& mesh, const VertexRings& rings) : component_of_(mesh.vertices.size(), none) {
        std::vector<std::uint32_t> waiting;
        for (std::uint32_t first = 0; first < component_of_.size(); ++first) {
            if (component_of_[first] != none) continue;
            component_of_[first] = static_cast<std::uint32_t>(origins_.size());
            origins_.push_back(mesh.vertices[first].position.as<double>());
            for (waiting.push_back(first); !waiting.empty();) {
                const std::uint32_t vertex = waiting.back();
                waiting.pop_back();
                for (const VertexRings::Corner& corner : rings.of(vertex)) {
                    if (std::exchange(component_of_[corner.next], component_of_[first]) == none)
                        waiting.push_back(corner.next);
                }
            }
        }
    }

    std::size_t component_of(std::size_t vertex) const { return component_of_[vertex]; }

    std::vector<Size> sizes(const ShadedMesh& mesh) const {
        std::vector<Size> sizes(origins_.size());
        for (const auto& [a, b, c] : mesh.triangles) {
            const auto at = [&, origin = origins_[component_of_[a]]](std::uint32_t vertex) {
                return mesh.vertices[vertex].position.as<double>() - origin;
            };
            const Vec3 area = cross(at(b) - at(a), at(c) - at(a)) / 2;
            sizes[component_of_[a]].volume += dot(at(a), area) / 3;
            sizes[component_of_[a]].area += length(area);
        }
        return sizes;
    }

private:
    static constexpr std::uint32_t none = ~0U;

    std::vector<std::uint32_t> component_of_;
    std::vector<Vec3> origins_;  // One vertex of each component, about which its volume is summed.
};

/// Surface diffusion (Mullins 1957): each vertex moves along its normal until its curvature is that of its neighbours.
/// Spheres and cylinders stay as they are, where a filter on the positions would shrink them to nothing.
class SurfaceDiffusion {
public:
    SurfaceDiffusion(const ShadedMesh& mesh, const VertexRings& rings)
        : rings_(rings), positions_(mesh.vertices.size()), states_(positions_.size()), curvatures_(positions_.size()) {
        std::ranges::transform(mesh.vertices, positions_.begin(), &ShadedMesh::Vertex::position);
        measure(true);
        find_mobilities();
    }

    void run(int passes, ShadedMesh& mesh) {
        constexpr float rate = 0.39F;
        // A slow drift toward the middle of the ring keeps vertices from crowding into spikes.
        constexpr float drift = 0.05F;
        for (int pass = 0; pass < passes; ++pass) {
            measure(pass % 4 == 0);
            rings_.for_each([&](std::size_t i, Ring ring) {
                CurvatureTerms around;
                for (const VertexRings::Corner& corner : ring) {
                    around.normal_offset += curvatures_[corner.next].normal_offset;
                    around.mean_squared_edge += curvatures_[corner.next].mean_squared_edge;
                }
                const auto& [normal, laplacian] = states_[i];
                const float excess =
                    curvatures_[i].normal_offset -
                    around.normal_offset * (curvatures_[i].mean_squared_edge / around.mean_squared_edge);
                positions_[i] += (normal * (rate * excess - drift * curvatures_[i].normal_offset) + laplacian * drift) *
                                 mobilities_[i];
            });
        }
        for (std::size_t i = 0; i < positions_.size(); ++i) mesh.vertices[i].position = positions_[i];
    }

private:
    using Ring = std::span<const VertexRings::Corner>;
    struct VertexState {
        Vec3f normal;
        Vec3f laplacian;  ///< The mean of the edges from the vertex.
    };
    /// The means of the edges' rise along the normal and of their squared length. Their ratio is half the curvature.
    struct CurvatureTerms {
        float normal_offset = 0, mean_squared_edge = 0;
    };

    void measure(bool with_normals) {
        rings_.for_each([&](std::size_t i, Ring ring) {
            Vec3f laplacian{};
            Vec3 area{};
            float mean_squared_edge = 0;
            for (const auto& [next, previous] : ring) {
                const Vec3f edge = positions_[next] - positions_[i];
                laplacian += edge;
                mean_squared_edge += length_squared(edge);
                if (with_normals) area += cross(edge.as<double>(), (positions_[previous] - positions_[i]).as<double>());
            }
            if (area != Vec3{}) states_[i].normal = normalized(area).as<float>();
            const float weight = 1 / static_cast<float>(ring.size());
            states_[i].laplacian = laplacian * weight;
            curvatures_[i] = {dot(states_[i].laplacian, states_[i].normal), mean_squared_edge * weight + 1e-30F};
        });
    }

    /// Holds still the drops and threads that are only a few edges wide, or the threads would break into beads. They
    /// are told from ripples by their curvature, which does not cancel over a patch.
    void find_mobilities() {
        constexpr int averaging_steps = 16;
        constexpr float thin_slope = 0.15F;
        std::vector<float> slopes(positions_.size());
        rings_.for_each([&](std::size_t i, Ring /*ring*/) {
            slopes[i] = curvatures_[i].normal_offset / std::sqrt(curvatures_[i].mean_squared_edge);
        });
        mobilities_ = slopes;
        for (int step = 0; step < averaging_steps; ++step) {
            rings_.for_each([&](std::size_t i, Ring ring) {
                float sum = 0;
                for (const VertexRings::Corner& corner : ring) sum += slopes[corner.next];
                mobilities_[i] = 0.4F * slopes[i] + 0.6F * sum / static_cast<float>(ring.size());
            });
            slopes.swap(mobilities_);
        }
        std::ranges::transform(slopes, mobilities_.begin(),
                               [](float slope) { return 1 / (1 + square(square(slope / thin_slope))); });
    }

    const VertexRings& rings_;
    std::vector<Vec3f> positions_;
    std::vector<VertexState> states_;
    std::vector<CurvatureTerms> curvatures_;
    std::vector<float> mobilities_;
};

}  // namespace

void compute_vertex_normals(ShadedMesh& mesh) {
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
    const ConnectedComponents components(mesh, rings);
    const std::vector<ConnectedComponents::Size> before = components.sizes(mesh);

    SurfaceDiffusion(mesh, rings).run(passes, mesh);
    compute_vertex_normals(mesh);
    // Each component gets back its exact volume, by Newton's method on an offset along the normals.
    for (int iteration = 0; iteration < 2; ++iteration) {
        const std::vector<ConnectedComponents::Size> now = components.sizes(mesh);
        for (std::size_t i = 0; i < mesh.vertices.size(); ++i) {
            const std::size_t component = components.component_of(i);
            const double area = max(now[component].area, before[component].area / 2);
            const double offset = area > 0 ? (before[component].volume - now[component].volume) / area : 0;
            mesh.vertices[i].position += mesh.vertices[i].normal * static_cast<float>(offset);
        }
    }
    compute_vertex_normals(mesh);
}

}  // namespace mote
