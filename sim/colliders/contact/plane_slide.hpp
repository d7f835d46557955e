#pragma once

#include <cstdint>

#include "core/geometry/collision_body.hpp"
#include "integrators/integrator.hpp"

namespace mote {

/// Below this, in m/s, a sliding particle has no direction for friction to oppose.
inline constexpr double static_friction_speed = 1e-5;

/// How far, in radians, the direction of friction or a curved face's normal may turn in one stretch.
inline constexpr double max_turn_angle = 0.05;

/// The lanes of a block that one plane carried at the end of their last step.
struct PlaneSlideGroup {
    HalfSpace plane;
    double friction;
    std::uint8_t mark;  ///< What those lanes hold in their `footing`.
    bool may_rest;      ///< Whether to keep resting lanes too, because they cannot be put to sleep.
};

/// The vector path for the commonest lasting contact: steps the lanes that go on sliding along the
/// plane. Any that would lift off, stop or swerve loses its mark,
/// keeps its free flight, and so is left to the ContactSolver.
void slide_on_plane(const PlaneSlideGroup& slide_group, const Substep& step, const MotionState& from,
                    StepForces step_forces, MotionState& to, LaneFlags& support_state);

}  // namespace mote
