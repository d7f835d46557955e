// As in divergence-free SPH (Bender and Koschier 2017), one solve keeps the density and another the divergence. Both
// find pressures of 0 or more by projected Jacobi iterations, here with Nesterov's momentum, under which a pressure
// spreads in proportion to the number of iterations and not to its square root.

#include "sim/sph/sph_pressure.hpp"

#include "core/math/portable_math.hpp"
#include "core/simd/kernel.hpp"
#include "sim/sph/sph_pairs.hpp"

namespace mote {
namespace {

/// A fraction this near to 1 counts as 1, so that the two solves do not hand an error back and forth.
constexpr float dead_band = 0.002F;
/// In one step, a particle is shifted by at most this many spacings, and relieved of at most this much compression.
constexpr float max_shift = 0.25F;
constexpr float max_relief = 0.3F;
/// Shifts spread slowly through deep liquid, so the velocities undo this share of a slight compression in each step.
constexpr float restoring_share = 0.05F;
constexpr float max_restored = 0.01F;
/// A sticky wall holds the particles within this many spacings.
constexpr float sticking_gap = 0.1F;

/// When a solve stops: the mean and the greatest compression that it may leave, and the limits on its iterations.
struct Convergence {
    double mean, greatest;
    int min_iterations, max_iterations;
};
constexpr Convergence shift_convergence{4e-3, 0.03, 1, 20};
constexpr Convergence velocity_convergence{2e-4, 0.02, 2, 200};

MOTE_KERNEL void find_compression_rates(const SphParticles& particles, const SphChunk& chunk,
                                        const SphVector* velocities, float* rates) {
    for_each_group(particles, chunk, [&](const auto& group, std::size_t first) {
        const Vec3x8 own = load_records(velocities, first).vector;
        Float8 rate{};
        group.for_each_row([&](const auto& row) { rate += dot(own - row.gather(velocities).vector, row.gradient()); });
        rate *= SphWeights::gradient_unit;
        store_packet(rates + (first - chunk.begin), rate);
    });
}

MOTE_KERNEL void add_pressure_forces(const SphParticles& particles, const SphChunk& chunk, const float* pressures,
                                     const SphVector* free, SphVector* velocities) {
    for_each_group(particles, chunk, [&](const auto& group, std::size_t first) {
        Vec3x8 force{};
        const auto own = load_packet<Float8>(pressures + first);
        group.for_each_row([&](const auto& row) { force = force - row.gradient() * (own + row.gather(pressures)); });
        const Vec3x8 result =
            load_records(free, first).vector + force * (SphWeights::gradient_unit / group.material.density);
        for (int lane = 0; lane < 8; ++lane) velocities[first + lane].vector = result.lane(lane);
    });
}

/// Makes a velocity or a shift end a radius or more from each wall.
Vec3f keep_off_walls(std::span<const SphWall> walls, float spacing, bool is_shift, Vec3f move) {
    for (std::size_t round = 0; round < (walls.size() > 1 ? 3 : 1); ++round) {
        for (const SphWall& wall : walls) {
            if (!is_shift && wall.is_sticky && wall.gap < sticking_gap * spacing) return wall.velocity;
            const float least =
                is_shift ? min(-wall.gap, max_shift * spacing) : dot(wall.velocity, wall.normal) - max(wall.gap, 0.0F);
            move += wall.normal * max(least - dot(move, wall.normal), 0.0F);
        }
    }
    return move;
}

class PressureSolve {
public:
    PressureSolve(SphParticles& particles, const SphDensities& densities, const Buffer<SphVector>& free, bool is_shift)
        : particles_(particles),
          densities_(densities),
          free_(free),
          is_shift_(is_shift),
          moves_(free.size()),
          plain_(free.size()),
          ahead_(free.size()),
          added_(free.size()) {}

    Buffer<SphVector> run(const Convergence& convergence) {
        particles_.for_each_chunk([&](const SphChunk& chunk) {
            for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
                moves_[i] = free_[i];
                plain_[i] = ahead_[i] = free_[i].value;
            }
            constrain(chunk);
        });
        double last_error = infinity;
        int run_length = 0;
        int iteration = 0;
        for (bool is_done = false; !is_done; ++run_length) {
            const float momentum = static_cast<float>(run_length) / static_cast<float>(run_length + 3);
            Errors errors;
            for (const Errors& part : particles_.map_chunks(
                     [&](const SphChunk& chunk) { return relax(chunk, momentum, is_shift_ && iteration == 0); }))
                errors = {errors.sum + part.sum, max(errors.greatest, part.greatest)};
            if (errors.sum == 0) break;
            is_done = ++iteration >= convergence.max_iterations ||
                      (iteration >= convergence.min_iterations &&
                       errors.sum <= convergence.mean * static_cast<double>(particles_.count) &&
                       errors.greatest <= convergence.greatest);
            // An error that grows shows that the momentum has overshot.
            if (errors.sum > 1.1 * std::exchange(last_error, errors.sum)) run_length = -1;
            apply(is_done || run_length < 0);
        }
        return std::move(moves_);
    }

private:
    struct Errors {
        double sum = 0, greatest = 0;
    };

    /// Returns how much a particle's fraction may grow in the step.
    float room(std::size_t i) const {
        const float lack = 1 - densities_.fraction[i];
        return is_shift_
                   ? max(lack + dead_band, -max_relief)
                   : max(lack - dead_band, 0.0F) + restoring_share * std::clamp(lack + dead_band, -max_restored, 0.0F);
    }

    void constrain(const SphChunk& chunk) {
        for (const SphContact& contact : chunk.contacts) {
            Vec3f& move = moves_[contact.particle].vector;
            move =
                keep_off_walls(chunk.walls_of(contact), particles_.material(contact.particle).spacing, is_shift_, move);
        }
    }

    Errors relax(const SphChunk& chunk, float momentum, bool is_still) {
        std::array<float, SphChunk::capacity> rates{};
        if (!is_still) find_compression_rates(particles_, chunk, moves_.data(), rates.data());
        for (const SphContact& contact : chunk.contacts)
            rates[contact.particle - chunk.begin] +=
                dot(moves_[contact.particle].vector, contact.gradient) + (is_shift_ ? 0 : contact.wall_rate);
        float sum = 0;
        float greatest = 0;
        for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
            const float pressure = max(ahead_[i] + densities_.relaxation[i] * (rates[i - chunk.begin] - room(i)), 0.0F);
            const float error = std::abs(pressure - ahead_[i]) / densities_.relaxation[i];
            ahead_[i] = max(pressure + momentum * (pressure - plain_[i]), 0.0F);
            plain_[i] = pressure;
            sum += error;
            greatest = max(greatest, error);
        }
        return {sum, greatest};
    }

    void apply(bool drops_momentum) {
        particles_.for_each_chunk([&](const SphChunk& chunk) {
            for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
                moves_[i].value = ahead_[i] = drops_momentum ? plain_[i] : ahead_[i];
                added_[i] = ahead_[i] - free_[i].value;
            }
        });
        particles_.for_each_chunk([&](const SphChunk& chunk) {
            add_pressure_forces(particles_, chunk, added_.data(), free_.data(), moves_.data());
            for (const SphContact& contact : chunk.contacts) {
                const std::size_t i = contact.particle;
                moves_[i].vector -= contact.gradient * (added_[i] / particles_.material(i).density);
            }
            constrain(chunk);
        });
    }

    SphParticles& particles_;
    const SphDensities& densities_;
    const Buffer<SphVector>& free_;
    bool is_shift_;
    Buffer<SphVector> moves_;
    Buffer<float> plain_, ahead_;  // The pressures after the last iteration, without and with the momentum.
    Buffer<float> added_;          // What the pressures have gained on those that `free_` has felt.
};

}  // namespace

void find_shifts(SphParticles& particles, const SphDensities& densities, Buffer<SphVector>& shifts) {
    shifts = PressureSolve(particles, densities, shifts, true).run(shift_convergence);
    particles.for_each_chunk([&](SphChunk& chunk) {
        for (std::size_t i = chunk.begin; i < chunk.end; ++i)
            shifts[i].vector *=
                min(1.0F, max_shift * particles.material(i).spacing / max(length(shifts[i].vector), 1e-20F));
        for (const SphContact& contact : chunk.contacts) {
            for (SphWall& wall : chunk.walls_of(contact)) wall.gap += dot(shifts[contact.particle].vector, wall.normal);
        }
    });
}

Buffer<SphVector> solve_pressure(SphParticles& particles, const SphDensities& densities,
                                 const Buffer<SphVector>& free) {
    return PressureSolve(particles, densities, free, false).run(velocity_convergence);
}

}  // namespace mote
