#pragma once

#include "sim/colliders/contact/contact_state.hpp"

namespace mote {

/// What acts on a particle over a whole step.
struct ExternalForces {
    Vec3 acceleration;
    double drag;
    double min_friction_step;  ///< In seconds: a slide is not divided further to follow friction.
};

/// The next stretch of motion under constant forces.
struct MotionPlan {
    Vec3 acceleration;
    Vec3 support{};  ///< The part of it that comes from faces pushing along their normals.
    double duration;
    bool is_curved = false;             ///< Its end must be put back on the faces.
    bool is_kinematic_contact = false;  ///< One of those moves.
    bool stops = false;                 ///< Friction ends the slide when the duration is up.
    bool rests = false;
    ColliderFace attached_face{};  ///< A moving face that it rests on.
};

/// These also set the support of each contact.
MotionPlan plan_on_static_faces(ContactState& particle, const ExternalForces& external_forces, double longest);
MotionPlan plan_on_moving_faces(ContactState& particle, const ExternalForces& external_forces, double longest);
/// Fixed to the first face that it touches.
MotionPlan plan_attached(ContactState& particle, const ExternalForces& external_forces, double duration);

/// The longest time for which a curved face's normal stays nearly the same.
double max_time_on_curve(const ContactPoint& contact_point, const Vec3& velocity, const Vec3& acceleration);

}  // namespace mote
