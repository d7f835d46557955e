#include "sim/colliders/contact/constraints.hpp"

#include <Eigen/Core>
#include <Eigen/LU>
#include <algorithm>
#include <bit>
#include <utility>

#include "core/math/portable_math.hpp"

namespace mote {
namespace {

/// Solves, as equalities, the one to three constraints chosen by the bits of `subset`. Returns false if their normals
/// are nearly linearly dependent.
bool solve_subset(const Vec3& vector, std::span<const ContactConstraint> constraints, unsigned subset,
                  ConstraintSolution& result) {
    std::array<std::size_t, 3> chosen{};
    Eigen::Index count = 0;
    for (std::size_t i = 0; i < constraints.size(); ++i) {
        if ((subset >> i & 1U) != 0) chosen.at(static_cast<std::size_t>(count++)) = i;
    }
    const auto constraint = [&](Eigen::Index i) { return constraints[chosen[static_cast<std::size_t>(i)]]; };

    Eigen::Matrix3d gram = Eigen::Matrix3d::Identity();
    Eigen::Vector3d lack = Eigen::Vector3d::Zero();
    for (Eigen::Index i = 0; i < count; ++i) {
        lack[i] = constraint(i).min_normal - dot(constraint(i).normal, vector);
        for (Eigen::Index j = 0; j < i; ++j) gram(i, j) = gram(j, i) = dot(constraint(i).normal, constraint(j).normal);
    }
    if (count > 1 && gram.determinant() < 1e-12) return false;
    const Eigen::Vector3d multiplier = count > 1 ? Eigen::Vector3d(gram.inverse() * lack) : lack;

    result = {vector, {}};
    for (Eigen::Index i = 0; i < count; ++i) {
        result.vector += multiplier[i] * constraint(i).normal;
        result.multiplier[chosen[static_cast<std::size_t>(i)]] = multiplier[i];
    }
    return true;
}

/// How far a candidate is from meeting every constraint with no negative multiplier.
double violation(const ConstraintSolution& candidate, std::span<const ContactConstraint> constraints) {
    double worst = shortfall(candidate.vector, constraints);
    for (std::size_t i = 0; i < constraints.size(); ++i) worst = max(worst, -candidate.multiplier[i]);
    return worst;
}

double tolerance_for(const Vec3& vector) { return 1e-12 * max_component(abs(vector)); }

/// Works like `solve_constraints`, but first tries the constraints that were active in a solution of a like problem.
ConstraintSolution solve_again(const Vec3& vector, std::span<const ContactConstraint> constraints,
                               const ConstraintSolution& earlier) {
    unsigned active = 0;
    for (std::size_t i = 0; i < constraints.size(); ++i) active |= earlier.multiplier[i] > 0 ? 1U << i : 0;
    ConstraintSolution same{};
    const bool holds = constraints.size() > 2 && solve_subset(vector, constraints, active, same) &&
                       violation(same, constraints) <= tolerance_for(vector);
    return holds ? same : solve_constraints(vector, constraints);
}

}  // namespace

double shortfall(const Vec3& vector, std::span<const ContactConstraint> constraints) {
    double worst = 0;
    for (const ContactConstraint& constraint : constraints)
        worst = max(worst, constraint.min_normal - dot(constraint.normal, vector));
    return worst;
}

// This quadratic programme is so small that trying every active set is the quickest way to solve it.
ConstraintSolution solve_constraints(const Vec3& vector, std::span<const ContactConstraint> constraints) {
    if (constraints.size() == 1) {
        const double multiplier = max(0.0, constraints[0].min_normal - dot(constraints[0].normal, vector));
        return {vector + multiplier * constraints[0].normal, {multiplier}};
    }
    const double tolerance = tolerance_for(vector);
    ConstraintSolution best{vector, {}};
    double least_violation = violation(best, constraints);
    for (int size = 1; size <= 3; ++size) {
        for (unsigned subset = 1; subset < 1U << constraints.size() && least_violation > tolerance; ++subset) {
            ConstraintSolution candidate{};
            if (std::popcount(subset) != size || !solve_subset(vector, constraints, subset, candidate)) continue;
            const double candidate_violation = violation(candidate, constraints);
            if (candidate_violation < least_violation) {
                best = candidate;
                least_violation = candidate_violation;
            }
        }
    }
    return best;
}

ConstraintSolution solve_equality_constraints(const Vec3& vector, std::span<const ContactConstraint> constraints) {
    ConstraintSolution result{vector, {}};
    // Constraints beyond three, or nearly parallel ones, add nothing to the first ones and are dropped.
    for (std::size_t count = min<std::size_t>(constraints.size(), 3); count > 0; --count) {
        if (solve_subset(vector, constraints, (1U << count) - 1, result)) break;
    }
    return result;
}

// Projected Gauss–Seidel iterates over the faces' friction. The normal multipliers are solved exactly between rounds.
FrictionSolution solve_with_friction(const Vec3& vector, std::span<const FrictionConstraint> friction_constraints) {
    constexpr int max_iterations = 24;
    std::array<ContactConstraint, max_contacts> storage{};
    for (std::size_t i = 0; i < friction_constraints.size(); ++i) storage[i] = friction_constraints[i].constraint;
    const auto constraints = std::span(storage).first(friction_constraints.size());

    std::array<Vec3, max_contacts> frictions{};
    Vec3 with_friction = vector;
    const ConstraintSolution smooth = solve_constraints(vector, constraints);
    FrictionSolution result{smooth};
    for (int round = 0; round < (friction_constraints.size() > 1 ? max_iterations : 1); ++round) {
        Vec3 change{};
        result.holds = false;
        for (std::size_t i = 0; i < friction_constraints.size(); ++i) {
            const Vec3& normal = constraints[i].normal;
            const Vec3 wanted = frictions[i] + friction_constraints[i].no_slip_target - result.vector - change;
            const Vec3 along = wanted - dot(wanted, normal) * normal;
            const double most = friction_constraints[i].friction * max(result.multiplier[i], 0.0);
            const bool holds = length(along) <= most;
            const Vec3 friction = holds ? along : normalized(along) * most;
            change += friction - std::exchange(frictions[i], friction);
            result.holds = result.holds || (holds && most > 0);
        }
        if (length_squared(change) <= 1e-24 * length_squared(vector)) break;
        with_friction += change;
        static_cast<ConstraintSolution&>(result) = solve_again(with_friction, constraints, result);
    }
    // In a wedge, strong friction and the normal forces that it causes can diverge. Friction is then dropped.
    const auto explains = [&](const FrictionConstraint& friction_constraint) {
        return length(result.vector - smooth.vector) <= 2 * length(friction_constraint.no_slip_target - smooth.vector);
    };
    if (std::ranges::none_of(friction_constraints, explains)) result = {smooth};
    for (std::size_t i = 0; i < friction_constraints.size(); ++i)
        result.slack[i] = dot(constraints[i].normal, result.vector) - constraints[i].min_normal;
    return result;
}

}  // namespace mote
