#pragma once

#include "integrators/integrator.hpp"
#include "sim/colliders/collider.hpp"

namespace mote {

/// Searches for a `face` that is unknown. Returns false unless the particle rests on just one.
bool find_supporting_face(const Collider& collider, const Vec3& position, const SweepInstant& now, std::uint32_t& face);

/// The lanes of a block that one moving collider supported at the end of their last step.
struct MovingSlideGroup {
    const Collider& collider;
    std::uint8_t mark;            ///< The value that those lanes hold in `support_state`.
    Lanes<std::uint32_t>& faces;  ///< Each lane's supporting face, or `unknown_face`.
    const Lanes<double>& radius;  ///< Read only if the collider reads it. It must not change over the step.
};

/// The SIMD path for lasting contact with a moving plane or primitive: steps the lanes that ride on one flat face, or
/// slide within it. A lane that would lift off, stop, swerve or meet another of the collider's faces has its
/// `support_state` cleared and keeps its free flight, which leaves it to the ContactSolver.
void slide_on_moving_faces(const MovingSlideGroup& slide_group, const Substep& step, const MotionState& from,
                           StepForces step_forces, MotionState& to, LaneFlags& support_state);

}  // namespace mote
