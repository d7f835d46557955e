#include "sim/cloth/cloth_set.hpp"

#include <unordered_map>

namespace mote {

void ClothSet::add(const ParticlePool& pool, std::span<const Vec3> birth_positions) {
    const EmitterSettings& settings = pool.emitter().settings();
    const ClothTopology& topology = *settings.topology();
    double total = 0;
    for (const auto& [a, b] : topology.edges) total += length(birth_positions[a] - birth_positions[b]);
    const double mean_edge = total / static_cast<double>(topology.edges.size());
    const auto first = static_cast<std::uint32_t>(rest.size());
    parts.push_back({pool, first, static_cast<std::uint32_t>(faces.size()), mean_edge,
                     settings.springs->thickness.value_or(mean_edge / 3)});

    std::unordered_map<std::uint64_t, std::uint32_t> numbers;
    for (const auto& triangle : topology.mesh.triangles) {
        Face& face = faces.emplace_back();
        for (std::size_t k = 0; k < 3; ++k) {
            const auto [low, high] = std::minmax(triangle[k], triangle[(k + 1) % 3]);
            face.corners[k] = first + triangle[k];
            face.edges[k] =
                numbers.try_emplace(std::uint64_t{low} << 32U | high, edge_count + numbers.size()).first->second;
        }
    }
    edge_count += numbers.size();
    rest.insert(rest.end(), birth_positions.begin(), birth_positions.end());
    start = end = rest;
    velocity.resize(rest.size());
    inverse_mass.resize(rest.size());
    is_present.resize(rest.size());
    torn.resize(rest.size());
}

void ClothSet::update_faces() {
    std::vector<std::uint8_t> has_edge(edge_count);
    std::vector<std::uint8_t> has_corner(rest.size());
    for (const Part& part : parts) {
        const std::vector<std::uint8_t>& tear_bits = part.pool.emitter().settings().topology()->tear_bits;
        for (std::size_t i = 0; i < tear_bits.size(); ++i) {
            Face& face = faces[part.first_triangle + i];
            face.is_whole =
                (static_cast<std::uint32_t>(torn[face.corners[0]]) >> tear_bits[i] & 1U) == 0 &&
                std::ranges::all_of(face.corners, [&](std::uint32_t corner) { return is_present[corner] != 0; });
            for (std::size_t k = 0; k < 3; ++k) {
                face.owns_edge[k] = face.is_whole && std::exchange(has_edge[face.edges[k]], 1) == 0;
                face.owns_corner[k] = face.is_whole && std::exchange(has_corner[face.corners[k]], 1) == 0;
            }
        }
    }
}

}  // namespace mote
