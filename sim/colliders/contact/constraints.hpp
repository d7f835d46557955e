#pragma once

#include <array>
#include <span>

#include "core/math/vec3.hpp"

namespace mote {

/// No more faces than this are ever touched at once; three can carry a particle.
inline constexpr std::size_t max_contacts = 6;

/// What a face demands of a velocity, an acceleration or a correction: its component along the
/// normal is at least `least`.
struct ContactConstraint {
    Vec3 normal;
    double min_normal;
};

struct ConstraintSolution {
    Vec3 vector;
    std::array<double, max_contacts> multiplier;  ///< How much of each normal was added.
};

/// The nearest vector that meets all constraints, reached by pushing along their normals only.
ConstraintSolution solve_constraints(const Vec3& vector, std::span<const ContactConstraint> constraints);

/// The nearest vector whose components along the normals equal `least`.
ConstraintSolution solve_equality_constraints(const Vec3& vector, std::span<const ContactConstraint> constraints);

/// A face with friction, which draws the vector along it toward `hold`, by at most `friction` × its push.
struct FrictionConstraint {
    ContactConstraint constraint;
    double friction;
    Vec3 no_slip_target;
};

struct FrictionSolution : ConstraintSolution {
    std::array<double, max_contacts> slack{};  ///< By how much each constraint is exceeded.
    bool holds = false;                        ///< Some face has enough friction to stop all slip.
};

/// As `constrain`, with Coulomb friction.
FrictionSolution solve_with_friction(const Vec3& vector, std::span<const FrictionConstraint> friction_constraints);

}  // namespace mote
