#include "volumes/liquid_balls.hpp"

#include "core/geometry/body_distance.hpp"
#include "core/geometry/neighbour_grid.hpp"
#include "core/runtime/parallel_algorithms.hpp"

namespace mote {
namespace {

// Lengths are in spacings, of two radii each. The kernel is (1 − d²/h²)³, for a reach h.

/// The kernel's peak × h³, at which its integral is 1.
constexpr double kernel_scale = 315 / (64 * pi);
/// A sheet of particles, one deep, fills this share of the kernel × h.
constexpr double sheet_fraction = 315.0 / 256;
constexpr double lone_reach = 1.25;
/// A sheet is 0.5 spacings from its middle to its surface, a thread 0.56 and a drop 0.62.
constexpr double half_thickness = 0.6;
/// The weight of a mirror image, which takes the surface about a third of a spacing into a wall.
constexpr double mirror_weight = 0.35;

/// Returns the ball whose field is `peak` × the kernel.
FittedBall ball_of(const IndexedPoint& point, double reach, double peak) {
    // The falloff is ((4 − u) / 3)³, where u = d²/r² + bias.
    const double span = min(3 * portable::pow(peak, 1.0 / 3), 4.0);
    return {point, static_cast<float>(reach / std::sqrt(span)), static_cast<float>(4 - span)};
}

class LiquidFitter {
public:
    LiquidFitter(const Frame& frame, std::span<const IndexedPoint> particles, double support,
                 std::span<const CollisionBody* const> walls)
        : particles_(particles),
          widest_(support / 2),
          grid_(parallel_map(particles.size(), [&](std::size_t i) { return particles[i].position.as<double>(); }),
                support * frame.radius[particles[particles.size() / 2].index]),
          spacings_(
              parallel_map(grid_.size(), [&](std::size_t rank) { return 2.0 * frame.radius[particle(rank).index]; })) {
        for (const CollisionBody* const wall : walls) walls_.emplace_back(*wall, false).move_to(frame.time);
    }

    void add_balls(std::size_t rank, std::vector<FittedBall>& balls) const {
        double fraction = fraction_at(rank, widest_);
        const double alone = kernel_scale / (widest_ * square(widest_));
        const double neighbour_weight =
            std::clamp((fraction - alone) / (0.9 * sheet_fraction / widest_ - alone), 0.0, 1.0);
        const double reach = lerp(lone_reach, widest_, neighbour_weight * (2 - neighbour_weight));
        if (neighbour_weight < 1) fraction = fraction_at(rank, reach);
        // The fraction that the middle of a thin part must have, for it to fall to a half at the surface.
        const double falling = 1 - square(half_thickness / reach);
        const double wanted = 0.5 / (falling * square(falling) * std::sqrt(falling));
        const double peak = 2 * kernel_scale / (reach * square(reach)) * max(1.0, wanted / fraction);
        const double spacing = spacings_[rank];
        balls.push_back(ball_of(particle(rank), reach * spacing, peak));

        for (const BodyDistance& wall : walls_) {
            const auto near = wall.near(grid_.point(rank), 1.25 * spacing);
            if (!near || near->distance < 0) continue;
            const double weight = mirror_weight * min(2 * (1.25 - near->distance / spacing), 1.0);
            const Vec3 image = grid_.point(rank) - near->normal * (2 * near->distance);
            if (weight > 1e-4)
                balls.push_back(ball_of({image.as<float>(), particle(rank).index}, reach * spacing, peak * weight));
        }
    }

private:
    const IndexedPoint& particle(std::size_t rank) const { return particles_[grid_.source_of(rank)]; }

    /// Returns the share of the kernel round a particle that all particles fill.
    double fraction_at(std::size_t rank, double reach) const {
        const double radius = reach * spacings_[rank];
        const Vec3 centre = grid_.point(rank);
        double volume = 0;
        grid_.for_each_run(Bounds::around(centre, Vec3::all(radius)), [&, inverse = 1 / square(radius)](
                                                                          std::size_t begin, std::size_t end) {
            for (std::size_t other = begin; other < end; ++other) {
                const double side =
                    spacings_[other] * max(1 - length_squared(grid_.point(other) - centre) * inverse, 0.0);
                volume += side * square(side);
            }
        });
        return kernel_scale * volume / (radius * square(radius));
    }

    std::span<const IndexedPoint> particles_;
    double widest_;
    NeighbourGrid grid_;
    Buffer<double> spacings_;
    std::vector<BodyDistance> walls_;
};

}  // namespace

Buffer<FittedBall> fit_liquid_balls(const Frame& frame, std::span<const IndexedPoint> particles, double support,
                                    std::span<const CollisionBody* const> walls) {
    Buffer<FittedBall> all;
    if (particles.empty()) return all;
    const LiquidFitter fitter(frame, particles, support, walls);
    const auto balls_of = [&](std::size_t begin, std::size_t end) {
        std::vector<FittedBall> balls;
        for (std::size_t rank = begin; rank < end; ++rank) fitter.add_balls(rank, balls);
        return balls;
    };
    parallel_append(all, particles.size(), 1024, balls_of);
    return all;
}

}  // namespace mote
