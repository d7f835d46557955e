#pragma once

#include "sim/particles/particle_pool.hpp"

namespace mote {

/// The vertices and triangles of one or more cloths, numbered in one sequence, over one step.
struct ClothSet {
    using Indices = std::array<std::uint32_t, 3>;

    /// One emitter's cloth.
    struct Part {
        const ParticlePool& pool;
        std::uint32_t first_vertex, first_triangle;
        double mean_edge, thickness;
    };
    /// A triangle. Each edge and each vertex belongs to just one of the whole triangles round it.
    struct Face {
        Indices corners;
        Indices edges;  ///< The number of the edge from each corner to the next.
        bool is_whole = false;
        std::array<bool, 3> owns_edge{}, owns_corner{};
    };

    /// Adds the cloth of a pool, whose members are born at these places.
    void add(const ParticlePool& pool, std::span<const Vec3> birth_positions);
    /// Must be called when a triangle has torn, or a vertex has been born or has died.
    void update_faces();

    const Part& part_of(std::uint32_t vertex) const {
        return *std::prev(std::ranges::upper_bound(parts, vertex, {}, &Part::first_vertex));
    }

    std::vector<Part> parts;
    std::vector<Face> faces;
    std::size_t edge_count = 0;

    // These hold a value for each vertex.
    std::vector<Vec3> rest, start, end, velocity;
    std::vector<double> inverse_mass;  ///< 0 for one that is pinned, held or stuck.
    std::vector<std::uint8_t> is_present;
    std::vector<std::int32_t> torn;  ///< The masks of `ClothTopology::tear_bits`.
};

/// A limit on some vertices of cloth: normal · Σ weight × position ≥ target. It keeps a vertex off a triangle, an edge
/// off an edge, or a point of a triangle off an obstacle.
struct ClothContact {
    std::array<std::uint32_t, 4> vertices;
    std::array<double, 4> weights;
    Vec3 normal;
    double target;
    double gap;  ///< By how much the target exceeds the value at which the two would cross.
    double friction;
    std::optional<Vec3> obstacle_velocity{};

    Vec3 blend_of(const std::vector<Vec3>& values) const {
        return values[vertices[0]] * weights[0] + values[vertices[1]] * weights[1] + values[vertices[2]] * weights[2] +
               values[vertices[3]] * weights[3];
    }
};

/// Returns the gap to aim for in one step, so that what is too close already parts gently.
inline double gap_to_restore(double distance, double wanted) {
    return distance < wanted ? lerp(distance, wanted, 0.25) : wanted;
}

}  // namespace mote
