#include "sim/colliders/constraints.hpp"

#include <Eigen/Core>
#include <Eigen/LU>
#include <algorithm>
#include <bit>
#include <utility>

#include "core/math.hpp"

namespace mote {
namespace {

/// Meets exactly the one to three constraints chosen by the bits of `subset`. False if their
/// normals are too nearly dependent to tell apart.
bool solve_subset(const Vec3& vector, std::span<const Constraint> constraints, unsigned subset, Constrained& result) {
    std::array<std::size_t, 3> chosen{};
    Eigen::Index count = 0;
    for (std::size_t i = 0; i < constraints.size(); ++i) {
        if ((subset >> i & 1U) != 0) chosen.at(static_cast<std::size_t>(count++)) = i;
    }
    const auto constraint = [&](Eigen::Index i) { return constraints[chosen[static_cast<std::size_t>(i)]]; };

    Eigen::Matrix3d gram = Eigen::Matrix3d::Identity();
    Eigen::Vector3d shortfall = Eigen::Vector3d::Zero();
    for (Eigen::Index i = 0; i < count; ++i) {
        shortfall[i] = constraint(i).least - dot(constraint(i).normal, vector);
        for (Eigen::Index j = 0; j < i; ++j) gram(i, j) = gram(j, i) = dot(constraint(i).normal, constraint(j).normal);
    }
    if (count > 1 && gram.determinant() < 1e-12) return false;
    const Eigen::Vector3d push = count > 1 ? Eigen::Vector3d(gram.inverse() * shortfall) : shortfall;

    result = {vector, {}};
    for (Eigen::Index i = 0; i < count; ++i) {
        result.vector += push[i] * constraint(i).normal;
        result.push[chosen[static_cast<std::size_t>(i)]] = push[i];
    }
    return true;
}

/// How far a candidate is from meeting every constraint without pulling on any.
double violation(const Constrained& candidate, std::span<const Constraint> constraints) {
    double worst = 0;
    for (std::size_t i = 0; i < constraints.size(); ++i) {
        worst = greater(
            worst, greater(constraints[i].least - dot(constraints[i].normal, candidate.vector), -candidate.push[i]));
    }
    return worst;
}

}  // namespace

// A quadratic programme so small that trying every active set is the quickest way to solve it.
Constrained constrain(const Vec3& vector, std::span<const Constraint> constraints) {
    if (constraints.size() == 1) {
        const double push = greater(0.0, constraints[0].least - dot(constraints[0].normal, vector));
        return {vector + push * constraints[0].normal, {push}};
    }
    const double tolerance = 1e-12 * max_component(abs(vector));
    Constrained best{vector, {}};
    double least_violation = violation(best, constraints);
    for (int size = 1; size <= 3; ++size) {
        for (unsigned subset = 1; subset < 1U << constraints.size() && least_violation > tolerance; ++subset) {
            Constrained candidate{};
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

Constrained constrain_exactly(const Vec3& vector, std::span<const Constraint> constraints) {
    Constrained result{vector, {}};
    // More than three, or nearly parallel ones, say nothing that the first do not.
    for (std::size_t count = lesser<std::size_t>(constraints.size(), 3); count > 0; --count) {
        if (solve_subset(vector, constraints, (1U << count) - 1, result)) break;
    }
    return result;
}

// Gauss–Seidel over the faces' friction, with their pushes solved exactly in between.
Rubbed rub(const Vec3& vector, std::span<const Grip> grips) {
    constexpr int most_rounds = 24;
    std::array<Constraint, most_contacts> storage{};
    for (std::size_t i = 0; i < grips.size(); ++i) storage[i] = grips[i].constraint;
    const auto constraints = std::span(storage).first(grips.size());

    std::array<Vec3, most_contacts> frictions{};
    Vec3 rubbed = vector;
    const Constrained smooth = constrain(vector, constraints);
    Rubbed result{smooth};
    for (int round = 0; round < (grips.size() > 1 ? most_rounds : 1); ++round) {
        Vec3 change{};
        result.holds = false;
        for (std::size_t i = 0; i < grips.size(); ++i) {
            const Vec3& normal = constraints[i].normal;
            const Vec3 wanted = frictions[i] + grips[i].hold - result.vector - change;
            const Vec3 along = wanted - dot(wanted, normal) * normal;
            const double most = grips[i].friction * greater(result.push[i], 0.0);
            const bool holds = length(along) <= most;
            const Vec3 friction = holds ? along : normalized(along) * most;
            change += friction - std::exchange(frictions[i], friction);
            result.holds = result.holds || (holds && most > 0);
        }
        if (length_squared(change) <= 1e-24 * length_squared(vector)) break;
        rubbed += change;
        static_cast<Constrained&>(result) = constrain(rubbed, constraints);
    }
    // In a wedge, strong friction and the pushes that it causes can feed each other without end.
    const auto explains = [&](const Grip& grip) {
        return length(result.vector - smooth.vector) <= 2 * length(grip.hold - smooth.vector);
    };
    if (std::ranges::none_of(grips, explains)) result = {smooth};
    for (std::size_t i = 0; i < grips.size(); ++i)
        result.slack[i] = dot(constraints[i].normal, result.vector) - constraints[i].least;
    return result;
}

}  // namespace mote
