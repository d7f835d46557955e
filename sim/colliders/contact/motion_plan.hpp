#pragma once

#include "sim/colliders/contact/contact_state.hpp"

namespace mote {

/// Below this, in m/s, a sliding particle has no direction for friction to oppose.
inline constexpr double static_friction_speed = 1e-5;

/// How far, in radians, the direction of friction or a curved face's normal may turn in one planned segment.
inline constexpr double max_turn_angle = 0.05;

/// The acceleration and linear drag rate that act on a particle over a whole step.
struct ExternalForces {
    Vec3 acceleration;
    double drag;
    double min_friction_step;  ///< A slide is not split finer than this many seconds to follow friction.
};

/// The next segment of a particle's motion, under constant forces.
struct MotionPlan {
    Vec3 acceleration;
    Vec3 support{};  ///< The part of `acceleration` that comes from the faces' normal forces.
    double duration;
    bool is_curved = false;             ///< The arc's end must be projected back onto the supporting faces.
    bool is_kinematic_contact = false;  ///< A supporting face moves.
    bool stops = false;                 ///< Friction ends the slide when the duration is up.
    bool rests = false;
    ColliderFace attached_face{};  ///< The moving face that the particle is fixed to, if any.
};

/// Both functions plan up to `longest` seconds of motion, and set the support of each contact.
MotionPlan plan_on_static_faces(ContactState& particle, const ExternalForces& external_forces, double longest);
MotionPlan plan_on_moving_faces(ContactState& particle, const ExternalForces& external_forces, double longest);
/// Plans the motion of a particle that is fixed to the first face that it touches.
MotionPlan plan_attached(ContactState& particle, const ExternalForces& external_forces, double duration);

/// The longest time for which a curved face's normal stays nearly the same.
double max_time_on_curve(const ContactPoint& contact_point, const Vec3& velocity, const Vec3& acceleration);

}  // namespace mote
