#pragma once

#include "sim/colliders/contacts.hpp"

namespace mote {

/// What acts on a particle over a whole step.
struct Load {
    Vec3 acceleration;
    double drag;
    double shortest_swerve;  ///< In seconds: a slide is not divided further to follow friction.
};

/// The next stretch of motion under constant forces.
struct Plan {
    Vec3 acceleration;
    Vec3 support{};  ///< The part of it that comes from faces pushing along their normals.
    double duration;
    bool is_curved = false;  ///< Its end must be put back on the faces.
    bool is_driven = false;  ///< One of those moves.
    bool stops = false;      ///< Friction ends the slide when the duration is up.
    bool rests = false;
    Face ride{};  ///< A moving face that it rests on.
};

/// These also set the support of each contact.
Plan plan_on_still_faces(Touching& particle, const Load& load, double longest);
Plan plan_on_moving_faces(Touching& particle, const Load& load, double longest);
/// Fixed to the first face that it touches.
Plan plan_ride(Touching& particle, const Load& load, double duration);

/// The longest time for which a curved face's normal stays nearly the same.
double time_on_curve(const Touch& touch, const Vec3& velocity, const Vec3& acceleration);

}  // namespace mote
