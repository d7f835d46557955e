#pragma once

#include "integrators/integrator.hpp"
#include "sim/emitters/emitter.hpp"
#include "sim/particles/solver_limits.hpp"

namespace mote {

/// The graph of springs among the particles that an emitter emits at its start, which are called its members. A
/// member's index is its particle key. Each spring is stored twice, as a link in each end's adjacency list.
struct SpringNetwork {
    /// One spring in a member's adjacency list.
    struct Link {
        std::uint32_t other;
        float share;  ///< The multiplier of the stiffness and the damping; 0 once the spring has torn.
        double rest_length;
    };

    /// Throws SettingError, with a key relative to the emitter's `springs` map.
    explicit SpringNetwork(const Emitter& emitter);

    std::size_t size() const { return birth_positions.size(); }
    std::span<Link> links_of(std::size_t member) {
        return {links.data() + first_link[member], links.data() + first_link[member + 1]};
    }

    /// An integrator and the longest step, in seconds, at which it is stable for this network.
    struct StableStep {
        IntegratorType integrator;
        double max_step;
    };
    /// Returns an integrator and a step that keep the network stable for `seconds`. Explicit Euler, which gains energy
    /// at any step, is replaced by semi-implicit Euler if it would need too many steps.
    StableStep stable_step_for(IntegratorType wanted, double seconds) const;

    std::vector<Vec3> birth_positions;  ///< Each member's position at birth, in world space.
    std::vector<double> masses;
    std::vector<std::uint8_t> is_pinned;
    std::vector<std::size_t> first_link;
    std::vector<Link> links;

    /// These are upper bounds, in 1/s, on the angular frequency and the damping rate of all modes of vibration.
    double frequency = 0, damping_rate = 0;
};

}  // namespace mote
