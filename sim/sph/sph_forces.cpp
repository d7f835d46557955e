// Viscosity acts along the line between two particles, which conserves angular momentum, so that a thread of honey
// buckles and coils. Where an explicit step would be unstable, it is solved with conjugate gradients (Weiler et al.
// 2018, "A physically consistent implicit viscosity solver for SPH fluids").

#include "sim/sph/sph_forces.hpp"

#include <numeric>

#include "core/simd/kernel.hpp"
#include "sim/sph/sph_density.hpp"
#include "sim/sph/sph_pairs.hpp"

namespace mote {
namespace {

/// The greatest kinematic viscosity that is stepped explicitly.
constexpr float max_explicit_viscosity = 0.05F;
/// The motion between particles that they cannot resolve is damped by a kinematic viscosity of this factor × their
/// spacing × their relative speed, as in Smagorinsky's model.
constexpr float eddy_factor = 0.05F;

constexpr float max_eddy_viscosity = 0.08F;
/// Particles also jostle at about the speed √((pressure + tension / spacing) / density), which this factor damps
/// likewise.
constexpr float jostle_factor = 0.04F;
/// A particle within this many spacings of a wall rubs on it.
constexpr float rubbing_gap = 0.2F;

template <class Group, class Pairs>
Float8 mean_viscosity(const Group& group, const Pairs& pairs) {
    if constexpr (std::is_same_v<Group, SphGroup<false>>) return group.material.viscosity;
    return 2 * group.material.viscosity * pairs.material().viscosity /
           (group.material.viscosity + pairs.material().viscosity + 1e-30F);
}

/// Returns the force between a pair, for each unit of viscosity, of offset and of relative velocity · offset. The
/// kernel is shaped so that a cubic lattice is equally viscous in all directions.
template <class Pairs>
Float8 viscous_weight(const Pairs& pairs) {
    const Float8 left = reach_left(pairs.q_squared);
    return pairs.per_area(pairs.weighted_slope(left * left * (-0.87F - 2.03F * left)));
}

MOTE_KERNEL void find_cohesion(const SphParticles& particles, const SphChunk& chunk, SphVector* forces) {
    for_each_group(particles, chunk, [&](const auto& group, std::size_t first) {
        Vec3x8 force{};
        group.for_each_pair([&](const auto& pairs) {
            force = force + pairs.offset * ((group.place.value + pairs.value) *
                                            pairs.weighted_slope(CohesionKernel::slope(pairs.q_squared)));
        });
        for (int lane = 0; lane < 8; ++lane) forces[first + lane] = {force.lane(lane), 0};
    });
}

/// Neighbours share their cohesive forces, here and once more as they are applied. That keeps the sum, which is the
/// surface tension, and takes out what varies from one particle to the next, which would lock a surface into a stiff
/// skin.
MOTE_KERNEL void share_cohesion(const SphParticles& particles, const SphChunk& chunk, const SphVector* forces,
                                SphVector* shared) {
    for_each_group(particles, chunk, [&](const auto& group, std::size_t first) {
        const Vec3x8 own = load_records(forces, first).vector;
        Vec3x8 force = own;
        group.for_each_row([&](const auto& row) { force = force + (row.gather(forces).vector - own) * row.kernel(); });
        for (int lane = 0; lane < 8; ++lane) shared[first + lane] = {force.lane(lane), 0};
    });
}

/// The value of each place is half of its particle's least eddy viscosity.
MOTE_KERNEL void add_pair_forces(const SphParticles& particles, const SphChunk& chunk, const SphVector* velocities,
                                 const SphVector* cohesion, float explicit_share, SphVector* results) {
    for_each_group(particles, chunk, [&](const auto& group, std::size_t first) {
        const Records8 own = load_records(velocities, first);
        const Vec3x8 own_cohesion = load_records(cohesion, first).vector;
        Vec3x8 force = own_cohesion;
        group.for_each_pair([&](const auto& pairs) {
            const Records8 other = pairs.gather(velocities);
            const Float8 stretch = dot(own.vector - other.vector, pairs.offset);
            const Float8 eddy = min(abs(stretch) * eddy_factor + (group.place.value + pairs.value),
                                    group.material.spacing * pairs.material().spacing * max_eddy_viscosity);
            const Float8 viscosity = mean_viscosity(group, pairs) * explicit_share +
                                     min(group.material.density, pairs.material().density) * eddy;
            force = force + (pairs.offset * (viscosity * stretch * viscous_weight(pairs)) -
                             pairs.gradient() * ((own.value + other.value) * SphWeights::gradient_unit) +
                             (pairs.gather(cohesion).vector - own_cohesion) * pairs.kernel());
        });
        const Vec3x8 result = own.vector + force * (1 / group.material.density);
        for (int lane = 0; lane < 8; ++lane) results[first + lane] = {result.lane(lane), own.value[lane]};
    });
}

/// Returns 1 for a particle that touches the wall, and 0 for one that is a spacing farther off.
float nearness(const SphWall& wall, const SphMaterial& material) {
    return std::clamp(1 - wall.gap / material.spacing, 0.0F, 1.0F);
}

/// A wall allows no slip. Returns its viscous force for each unit of volume and of relative velocity.
float wall_drag(const SphWall& wall, const SphMaterial& material) {
    return material.viscosity * nearness(wall, material) /
           (material.spacing * (material.spacing / 2 + max(wall.gap, 0.0F)));
}

void add_wall_forces(std::span<const SphWall> walls, const SphContact& contact, const SphMaterial& material,
                     bool is_explicit, SphVector& result) {
    Vec3f& velocity = result.vector;
    const Vec3f push = contact.gradient * (-result.value / material.density);
    velocity += push;
    for (const SphWall& wall : walls) {
        const Vec3f relative = velocity - wall.velocity;
        const float leaving = dot(relative, wall.normal);
        if (wall.friction > 0) {
            const float pressing = max(-leaving - max(wall.gap, 0.0F), 0.0F) +
                                   (wall.gap < rubbing_gap * material.spacing ? max(dot(push, wall.normal), 0.0F) : 0);
            const Vec3f sliding = relative - wall.normal * leaving;
            velocity -= sliding * min(wall.friction * pressing / max(length(sliding), 1e-20F), 1.0F);
        }
        const float drag = is_explicit ? wall_drag(wall, material) : 0;
        velocity += (wall.velocity - velocity) * (drag / (material.density + drag));
    }
}

MOTE_KERNEL void find_viscous_forces(const SphParticles& particles, const SphChunk& chunk, const SphVector* velocities,
                                     SphVector* forces) {
    for_each_group(particles, chunk, [&](const auto& group, std::size_t first) {
        const Vec3x8 own = load_records(velocities, first).vector;
        Vec3x8 force{};
        group.for_each_pair([&](const auto& pairs) {
            force = force +
                    pairs.offset * (mean_viscosity(group, pairs) *
                                    dot(own - pairs.gather(velocities).vector, pairs.offset) * viscous_weight(pairs));
        });
        for (int lane = 0; lane < 8; ++lane) forces[first + lane].vector = force.lane(lane);
    });
}

/// Solves (density + wall drag) v − viscous force(v) = density v₀ + wall drag × the walls' velocity.
class ImplicitViscosity {
public:
    ImplicitViscosity(SphParticles& particles, Buffer<SphVector>& velocities)
        : particles_(particles),
          velocities_(velocities),
          residuals_(velocities.size()),
          directions_(velocities.size()),
          products_(velocities.size()) {}

    void solve() {
        constexpr int max_viscous_iterations = 500;
        constexpr double residual_share = 2e-3;
        double error = sum([&](const SphChunk& chunk) { return start(chunk); });
        const double enough = square(residual_share) * error;
        for (int iteration = 0; iteration < max_viscous_iterations && error > enough; ++iteration) {
            const double curvature = sum([&](const SphChunk& chunk) { return multiply(chunk); });
            if (!(curvature > 0)) return;
            const double before = std::exchange(error, sum([&](const SphChunk& chunk) {
                                                    return advance(chunk, static_cast<float>(error / curvature));
                                                }));
            particles_.for_each_chunk([&](const SphChunk& chunk) {
                for (std::size_t i = chunk.begin; i < chunk.end; ++i)
                    directions_[i].vector =
                        preconditioned(i) + directions_[i].vector * static_cast<float>(error / before);
            });
        }
    }

private:
    template <class Work>
    double sum(Work work) {
        const std::vector<double> parts = particles_.map_chunks(work);
        return std::accumulate(parts.begin(), parts.end(), 0.0);
    }

    /// The matrix is symmetric under a product that weights each particle by its volume.
    double product(std::size_t i, const Vec3f& a, const Vec3f& b) const {
        const float spacing = particles_.material(i).spacing;
        return dot(a.as<double>(), b.as<double>()) * (spacing * square(spacing));
    }

    Vec3f preconditioned(std::size_t i) const { return residuals_[i].vector * residuals_[i].value; }

    double start(const SphChunk& chunk) {
        find_viscous_forces(particles_, chunk, velocities_.data(), residuals_.data());
        for (std::size_t i = chunk.begin; i < chunk.end; ++i) products_[i].value = particles_.material(i).density;
        for (const SphContact& contact : chunk.contacts) {
            const std::size_t i = contact.particle;
            for (const SphWall& wall : chunk.walls_of(contact)) {
                const float drag = wall_drag(wall, particles_.material(i));
                products_[i].value += drag;
                residuals_[i].vector += (wall.velocity - velocities_[i].vector) * drag;
            }
        }
        double error = 0;
        for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
            const SphMaterial& material = particles_.material(i);
            residuals_[i].value = 1 / (products_[i].value + 7 * material.viscosity / square(material.spacing));
            directions_[i] = {preconditioned(i), 0};
            error += product(i, residuals_[i].vector, directions_[i].vector);
        }
        return error;
    }

    double multiply(const SphChunk& chunk) {
        find_viscous_forces(particles_, chunk, directions_.data(), products_.data());
        double curvature = 0;
        for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
            products_[i].vector = directions_[i].vector * products_[i].value - products_[i].vector;
            curvature += product(i, directions_[i].vector, products_[i].vector);
        }
        return curvature;
    }

    double advance(const SphChunk& chunk, float step) {
        double error = 0;
        for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
            velocities_[i].vector += directions_[i].vector * step;
            residuals_[i].vector -= products_[i].vector * step;
            error += product(i, residuals_[i].vector, preconditioned(i));
        }
        return error;
    }

    SphParticles& particles_;
    Buffer<SphVector>& velocities_;
    Buffer<SphVector> residuals_;  // Each value is the Jacobi preconditioner.
    Buffer<SphVector> directions_;
    Buffer<SphVector> products_;  // Each value is density + wall drag.
};

}  // namespace

Buffer<SphVector> apply_forces(SphParticles& particles, const Buffer<SphVector>& velocities) {
    const auto is_thin = [](const SphMaterial& own) {
        return own.viscosity <= max_explicit_viscosity * own.density * square(own.spacing);
    };
    const bool is_explicit =
        particles.is_mixed() ? std::ranges::all_of(particles.materials, is_thin) : is_thin(particles.common);
    Buffer<SphVector> results(velocities.size());
    Buffer<SphVector> cohesion(velocities.size());
    particles.for_each_chunk([&](const SphChunk& chunk) {
        find_cohesion(particles, chunk, results.data());
        for (const SphContact& contact : chunk.contacts) results[contact.particle].vector += contact.adhesion;
    });
    particles.for_each_chunk(
        [&](const SphChunk& chunk) { share_cohesion(particles, chunk, results.data(), cohesion.data()); });
    particles.for_each_chunk([&](const SphChunk& chunk) {
        for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
            const SphMaterial& own = particles.material(i);
            particles.places[i].value = jostle_factor / 2 * own.spacing *
                                        std::sqrt((velocities[i].value + own.tension / own.spacing) / own.density);
        }
    });
    particles.for_each_chunk([&](const SphChunk& chunk) {
        add_pair_forces(particles, chunk, velocities.data(), cohesion.data(), is_explicit ? 1 : 0, results.data());
        for (const SphContact& contact : chunk.contacts)
            add_wall_forces(chunk.walls_of(contact), contact, particles.material(contact.particle), is_explicit,
                            results[contact.particle]);
    });
    cohesion = Buffer<SphVector>();
    if (!is_explicit) ImplicitViscosity(particles, results).solve();
    return results;
}

}  // namespace mote
