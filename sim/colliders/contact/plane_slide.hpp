#pragma once

#include <cstdint>

#include "integrators/integrator.hpp"

namespace mote {

/// Below this, in m/s, a sliding particle has no direction for friction to oppose.
inline constexpr double static_friction_speed = 1e-5;

/// How far, in radians, the direction of friction or a curved face's normal may turn in one planned segment.
inline constexpr double max_turn_angle = 0.05;

/// The lanes of a block that one plane, or one mesh, supported at the end of their last step.
struct PlaneSlideGroup {
    Vec3 normal;
    const Vec3Lanes* own_normals;  ///< If set, each lane has the plane of its own face. A lane with none has zero.
    double friction;
    std::uint8_t mark;  ///< The value that those lanes hold in `support_state`.
    bool may_rest;      ///< Whether to keep resting lanes too, because they cannot be put to sleep.
};

/// The SIMD path for the commonest lasting contact: steps the lanes that go on sliding along their planes. A lane that
/// would lift off, stop or swerve has its `support_state` cleared and keeps its free flight, which leaves it to the
/// ContactSolver.
void slide_on_plane(const PlaneSlideGroup& slide_group, const Substep& step, const MotionState& from,
                    StepForces step_forces, MotionState& to, LaneFlags& support_state);

}  // namespace mote
