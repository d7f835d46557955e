#pragma once

// The SIMD path for the commonest impact: a single bounce in a step off a static plane without roughness. It gives the
// same bits as the ContactSolver, to which it leaves every other case.

#include "sim/colliders/collider.hpp"

namespace mote {

/// Up to eight lanes of a particle block that may bounce once off a plane, as a structure of arrays.
struct PlaneBounceBatch {
    static constexpr std::size_t capacity = 8;
    using Vectors = Vec3Array<std::array<double, capacity>>;

    // These inputs hold at the start of the step. Entries beyond `count` are solved too, to no effect.
    alignas(64) Vectors position{}, velocity{}, acceleration{};
    std::array<double, capacity> drag{}, duration{};

    Vectors impact, leaving, final_position, final_velocity;
    std::array<double, capacity> left;              ///< The seconds that remain after the impact.
    std::array<double, capacity> is_simple_bounce;  ///< 1 if a single bounce describes the step, or else 0.

    std::array<std::size_t, capacity> lane;
    std::size_t count = 0;

    /// `restitution` is the plane's times the particles'.
    void solve(const Collider& plane, double restitution);

    /// True if the bounce is all that happens to entry `i`. The colliders must be static and include the plane.
    bool is_solved(std::size_t i, ColliderSpan colliders, const Collider& plane) const {
        return is_simple_bounce[i] != 0 && (colliders.size() == 1 || misses_others(i, colliders, plane));
    }
    bool misses_others(std::size_t i, ColliderSpan colliders, const Collider& plane) const;
};

}  // namespace mote
