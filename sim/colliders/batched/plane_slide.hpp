#pragma once

#include <cstdint>

#include "integrators/integrator.hpp"

namespace mote {

/// The lanes of a block that one plane supported at the end of their last step.
struct PlaneSlideGroup {
    Vec3 normal;
    double friction;
    std::uint8_t mark;  ///< The value that those lanes hold in `support_state`.
    bool may_rest;      ///< Whether to keep resting lanes too, because they cannot be put to sleep.
};

/// The SIMD path for the commonest lasting contact: steps the lanes that go on sliding along their plane. A lane that
/// would lift off, stop or swerve has its `support_state` cleared and keeps its free flight, which leaves it to the
/// ContactSolver.
void slide_on_plane(const PlaneSlideGroup& slide_group, const Substep& step, const MotionState& from,
                    StepForces step_forces, MotionState& to, LaneFlags& support_state);

}  // namespace mote
