#pragma once

#include <array>
#include <span>

#include "core/vec3.hpp"

namespace mote {

/// No more faces than this are ever touched at once; three can carry a particle.
inline constexpr std::size_t most_contacts = 6;

/// What a face demands of a velocity, an acceleration or a correction: its component along the
/// normal is at least `least`.
struct Constraint {
    Vec3 normal;
    double least;
};

struct Constrained {
    Vec3 vector;
    std::array<double, most_contacts> push;  ///< How much of each normal was added.
};

/// The nearest vector that meets all constraints, reached by pushing along their normals only.
Constrained constrain(const Vec3& vector, std::span<const Constraint> constraints);

/// The nearest vector whose components along the normals equal `least`.
Constrained constrain_exactly(const Vec3& vector, std::span<const Constraint> constraints);

/// A face with friction, which draws the vector along it toward `hold`, by at most `friction` × its push.
struct Grip {
    Constraint constraint;
    double friction;
    Vec3 hold;
};

struct Rubbed : Constrained {
    std::array<double, most_contacts> slack{};  ///< By how much each constraint is exceeded.
    bool holds = false;                         ///< Some face has enough friction to stop all slip.
};

/// As `constrain`, with Coulomb friction.
Rubbed rub(const Vec3& vector, std::span<const Grip> grips);

}  // namespace mote
