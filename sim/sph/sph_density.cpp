#include "sim/sph/sph_density.hpp"

#include "core/simd/kernel.hpp"
#include "sim/sph/sph_pairs.hpp"

namespace mote {
namespace {

/// The diagonal of the pressure's matrix on a cubic lattice. A particle with few neighbours gets no less.
constexpr float lattice_diagonal = 0.425F;
/// That matrix's largest eigenvalue is about three times its diagonal, and this keeps accelerated iterations stable.
constexpr float relaxation_factor = 0.35F;
/// A particle's surface energy is this many times surface tension × spacing² × its lack of neighbours. The factor makes
/// a drop ring at Rayleigh's frequency, and a puddle as deep as Young and Laplace have it.
constexpr float surface_energy_factor = 4.2F;
/// Up to this lack the energy sets in gently, so that the noise inside the liquid causes no force.
constexpr float gentle_lack = 0.2F;

/// These turn a wall's share of the cohesion kernel into a share of a free surface's tension. They are fitted to the
/// depths of puddles and the shapes of resting drops.
constexpr float repelling_gain = 3.7F;
constexpr float wetting_gain = 1.85F;

/// The sums over each neighbour of a chunk's particles.
struct NeighbourSums {
    std::array<float, SphChunk::capacity> cohesion, diagonal;
    std::array<Vec3f, SphChunk::capacity> gradient;
};

/// The smoothing kernel is the cubic spline, two spacings wide.
Float8 spline(Float8 q) {
    const Float8 outer = max(2 - q, Float8{});
    const Float8 inner = max(1 - q, Float8{});
    return (0.25F * outer * outer * outer - inner * inner * inner) * std::numbers::inv_pi_v<float>;
}

/// Returns the spline's derivative divided by the distance. The derivative is held at its peak at short range, so that
/// particles do not pair up (Thomas and Couchman 1992).
Float8 spline_slope(Float8 q) {
    const Float8 held = max(q, broadcast(2.0F / 3));
    const Float8 outer = max(2 - held, Float8{});
    const Float8 inner = max(1 - held, Float8{});
    return (4 * inner * inner - outer * outer) * (0.75F * std::numbers::inv_pi_v<float>) / max(q, broadcast(1e-6F));
}

/// Calls `visit(pairs, kernel, slope)` for each row of a group, at a spacing of 1. The roots and the quotients have
/// loops of their own, in which they overlap.
template <class Group, class Visit>
void for_each_weight(const Group& group, Visit visit) {
    struct Distance {
        Float8 q, slope;
    };
    group.for_each_batch([&](const auto batch) {
        std::array<Distance, Group::batch_rows> distances;
        for (std::size_t i = 0; i < batch.size(); ++i) distances[i].q = square_root(batch[i].q_squared);
        for (std::size_t i = 0; i < batch.size(); ++i) distances[i].slope = spline_slope(distances[i].q);
        for (std::size_t i = 0; i < batch.size(); ++i) visit(batch[i], spline(distances[i].q), distances[i].slope);
    });
}

/// Also fills the chunk's weights.
MOTE_KERNEL void sum_neighbours(const SphParticles& particles, SphChunk& chunk, float* fractions, NeighbourSums& sums) {
    SphWeights* weights = chunk.weights.data();
    for_each_group(particles, chunk, [&](const auto& group, std::size_t first) {
        const Int8 own = Int8{0, 1, 2, 3, 4, 5, 6, 7} + static_cast<std::int32_t>(first);
        Float8 fraction = broadcast(std::numbers::inv_pi_v<float>);
        Float8 cohesion = broadcast(CohesionKernel::peak);
        Float8 diagonal{};
        Vec3x8 gradient{};
        for_each_weight(group, [&](const auto& pairs, Float8 kernel, Float8 slope) {
            *weights++ = SphWeights(pairs.offset * pairs.per_length(slope), kernel);
            const Vec3x8 part = pairs.offset * pairs.weighted_slope(slope);
            const auto others = load_packet<Int8>(pairs.others);
            fraction += others != own ? pairs.weighted(kernel) : Float8{};
            cohesion += others != own ? pairs.weighted(CohesionKernel::value(pairs.q_squared)) : Float8{};
            gradient = gradient + part;
            diagonal += dot(part, part) / (pairs.material().density * pairs.material().volume());
        });
        diagonal *= group.material.volume();
        for (int lane = 0; lane < 8; ++lane) {
            const std::size_t i = first - chunk.begin + lane;
            fractions[first + lane] = fraction[lane];
            sums.cohesion[i] = cohesion[lane];
            sums.diagonal[i] = diagonal[lane];
            sums.gradient[i] = gradient.lane(lane);
        }
    });
}

/// A wall counts as a layer of liquid one radius behind its face. Returns the share of the kernel that such a layer
/// fills from `q` spacings away, and its derivative.
std::pair<float, float> layer_share(float q) {
    if (q < 1) return {0.7F - q * q * (1 - q * q * (0.75F - 0.3F * q)), -2 * q * (1 - q * q * (1.5F - 0.75F * q))};
    const float left = max(2 - q, 0.0F);
    return {square(square(left)) * (0.25F - 0.1F * left), -0.5F * q * left * square(left)};
}

/// Returns the share that all the walls fill. Where two overlap, in a corner, each fills a share of what the other
/// leaves.
float add_walls(std::span<const SphWall> walls, float spacing, SphContact& contact) {
    float free = 1;
    for (const SphWall& wall : walls) {
        const auto [share, slope] = layer_share(max(1 + wall.gap / spacing, 0.5F));
        const Vec3f gradient = wall.normal * (free * slope / spacing);
        contact.gradient = contact.gradient * (1 - share) + gradient;
        contact.wall_rate = contact.wall_rate * (1 - share) - dot(gradient, wall.velocity);
        free *= 1 - share;
    }
    return 1 - free;
}

/// Returns a particle's cohesion for a surface tension of 1, from the share of the cohesion kernel that is filled.
float cohesion_for(float filled, float spacing) {
    return surface_energy_factor / spacing * std::clamp((1 - filled) / gentle_lack, 0.0F, 1.0F);
}

/// A wall stands in for the neighbours that it displaces, which alone would make the contact angle 90°. By Young's law,
/// the layer on it then needs a tension of −cos(angle) = 1 − 2 × adhesion. Returns the cohesion of a particle beside
/// walls.
float wet_walls(std::span<const SphWall> walls, const SphMaterial& material, float filled, SphContact& contact) {
    constexpr float layer_peak = 35 / (32 * neighbour_reach);
    float free = 1;
    float along_walls = 0;
    Vec3f pull{};
    for (const SphWall& wall : walls) {
        const float q = max(1 + wall.gap / material.spacing, 1.0F);
        const float left = max(1 - square(q / neighbour_reach), 0.0F);
        const float share = layer_peak * left * square(left);
        free *= 1 - share;
        along_walls +=
            (wall.adhesion < 0.5F ? repelling_gain : wetting_gain) * (1 - 2 * min(wall.adhesion, 1.0F)) * share;
        // A wall that is not wetted at all has no hold on the rim of a drop, and one above 1 clings.
        pull -= wall.normal * (max(min(5 * wall.adhesion, 1.0F), wall.adhesion) * 6 * layer_peak * q *
                               square(left / neighbour_reach) / material.spacing);
    }
    const float at_rim = material.tension * cohesion_for(filled + 1 - free, material.spacing);
    contact.adhesion = pull * at_rim;
    return at_rim + material.tension * along_walls * cohesion_for(0, material.spacing);
}

}  // namespace

SphDensities find_densities(SphParticles& particles) {
    SphDensities densities{Buffer<float>(particles.places.size()), Buffer<float>(particles.places.size())};
    Buffer<float> cohesions(particles.places.size());
    particles.for_each_chunk([&](SphChunk& chunk) {
        NeighbourSums sums;
        sum_neighbours(particles, chunk, densities.fraction.data(), sums);
        for (SphContact& contact : chunk.contacts) {
            densities.fraction[contact.particle] +=
                add_walls(chunk.walls_of(contact), particles.material(contact.particle).spacing, contact);
            sums.gradient[contact.particle - chunk.begin] += contact.gradient;
        }
        for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
            const std::size_t own = i - chunk.begin;
            const SphMaterial& material = particles.material(i);
            const float diagonal = max(sums.diagonal[own] + length_squared(sums.gradient[own]) / material.density,
                                       lattice_diagonal / (material.density * square(material.spacing)));
            densities.relaxation[i] = relaxation_factor / (diagonal * max(densities.fraction[i], 1.0F));
            cohesions[i] = material.tension * cohesion_for(sums.cohesion[own], material.spacing);
        }
        for (SphContact& contact : chunk.contacts) {
            const std::size_t i = contact.particle;
            cohesions[i] =
                wet_walls(chunk.walls_of(contact), particles.material(i), sums.cohesion[i - chunk.begin], contact);
        }
    });
    particles.for_each_chunk([&](const SphChunk& chunk) {
        for (std::size_t i = chunk.begin; i < chunk.end; ++i) particles.places[i].value = cohesions[i];
    });
    return densities;
}

}  // namespace mote
