#pragma once

#include "sim/colliders/collider_distance.hpp"
#include "sim/particles/stepping/block_collisions.hpp"

namespace mote {

/// Records impacts and paint for particles whose solver stops them before their centres reach a surface.
struct NearContacts {
    std::span<const ColliderDistance> colliders;  ///< Posed at the end of the step.
    std::span<const std::uint16_t> indices;       ///< The indices of the `colliders` that stop the emitter.
    const EmitterPhysics& physics;
    const Emitter& emitter;

    static bool are_needed(const EmitterPhysics& physics, const Emitter& emitter) {
        return physics.marks != nullptr || !emitter.settings().events.on_collision.empty();
    }

    /// A particle touches from when it comes within `contact` of a surface until it is twice as far. Returns whether it
    /// touches at the end of the step.
    bool record(ParticleBlock& block, std::size_t lane, const TrialStep& trial_step, double contact, bool was_touching,
                EventRecorder& events) const;

private:
    bool touches_another(std::uint16_t index, const Vec3& position, double reach) const;
};

}  // namespace mote
