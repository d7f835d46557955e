#pragma once

#include <array>
#include <span>

#include "core/math/vec3.hpp"

namespace mote {

/// The most faces that a particle touches at once. Three are enough to support it.
inline constexpr std::size_t max_contacts = 6;

/// A non-penetration constraint on a velocity, an acceleration or a position correction: the vector's component along
/// the normal is at least `min_normal`.
struct ContactConstraint {
    Vec3 normal;
    double min_normal;
};

/// A vector projected onto contact constraints, with the Lagrange multiplier of each.
struct ConstraintSolution {
    Vec3 vector;
    std::array<double, max_contacts> multiplier;  ///< How much of each normal was added.
};

/// Returns how far a vector is from meeting every constraint.
double shortfall(const Vec3& vector, std::span<const ContactConstraint> constraints);

/// The nearest vector that meets all constraints, reached by pushing along their normals only.
ConstraintSolution solve_constraints(const Vec3& vector, std::span<const ContactConstraint> constraints);

/// The nearest vector whose component along each normal equals that constraint's `min_normal`.
ConstraintSolution solve_equality_constraints(const Vec3& vector, std::span<const ContactConstraint> constraints);

/// A contact constraint with Coulomb friction, which draws the vector tangentially toward `no_slip_target` by at most
/// `friction` × the constraint's multiplier.
struct FrictionConstraint {
    ContactConstraint constraint;
    double friction;
    Vec3 no_slip_target;
};

/// The result of `solve_with_friction`.
struct FrictionSolution : ConstraintSolution {
    std::array<double, max_contacts> slack{};  ///< By how much each constraint is exceeded.
    bool holds = false;                        ///< Some face has enough friction to stop all slip.
};

/// Works like `solve_constraints`, and adds Coulomb friction.
FrictionSolution solve_with_friction(const Vec3& vector, std::span<const FrictionConstraint> friction_constraints);

}  // namespace mote
