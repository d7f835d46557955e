#pragma once

// The vector path for the commonest impact: one lively bounce in a step, off a still, smooth plane. It gives the same
// bits as the ContactSolver, to which it leaves every other case.

#include "sim/colliders/collider.hpp"

namespace mote {

/// A few lanes of a block that may bounce so.
struct PlaneBounceBatch {
    static constexpr std::size_t capacity = 8;
    using Vectors = Vec3Array<std::array<double, capacity>>;

    // At the start of the step. Those beyond the count are solved too, to no effect.
    alignas(64) Vectors position{}, velocity{}, acceleration{};
    std::array<double, capacity> drag{}, duration{};

    Vectors impact, leaving, final_position, final_velocity;
    std::array<double, capacity> left;              ///< Of the duration, after the impact.
    std::array<double, capacity> is_simple_bounce;  ///< 1 or 0.

    std::array<std::size_t, capacity> lane;
    std::size_t count = 0;

    /// `restitution` is the plane's times the particles'.
    void solve(const Collider& plane, double restitution);

    /// Whether that is all that happens to the i-th, among still obstacles that include the plane.
    bool is_solved(std::size_t i, ColliderSpan colliders, const Collider& plane) const {
        return is_simple_bounce[i] != 0 && (colliders.size() == 1 || misses_others(i, colliders, plane));
    }
    bool misses_others(std::size_t i, ColliderSpan colliders, const Collider& plane) const;
};

}  // namespace mote
