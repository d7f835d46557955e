#pragma once

#include "integrators/integrator.hpp"
#include "sim/emitters/emitter.hpp"
#include "sim/particles/solver_limits.hpp"

namespace mote {

/// The springs among the particles that an emitter emits at its start, its members. A member's
/// index is its key.
struct SpringNetwork {
    /// A spring as one of its ends sees it.
    struct Link {
        std::uint32_t other;
        float share;  ///< Of the stiffness and the damping; 0 once it has torn.
        double rest_length;
    };

    /// Throws SettingError, whose key is within `springs`.
    explicit SpringNetwork(const Emitter& emitter);

    std::size_t size() const { return birth_positions.size(); }
    std::span<Link> links_of(std::size_t member) {
        return {links.data() + first_link[member], links.data() + first_link[member + 1]};
    }

    struct StableStep {
        IntegratorType integrator;
        double max_step;
    };
    /// How to keep it stable for that long. Explicit Euler, which gains energy at any step, gives
    /// way to semi-implicit Euler if it would need too many.
    StableStep stable_step_for(IntegratorType wanted, double seconds) const;

    std::vector<Vec3> birth_positions;  ///< At birth.
    std::vector<double> masses;
    std::vector<std::uint8_t> is_pinned;
    std::vector<std::size_t> first_link;
    std::vector<Link> links;

    /// Upper bounds over all modes of vibration, in 1/s: on the angular frequency and the damping rate.
    double frequency = 0, damping_rate = 0;
};

}  // namespace mote
