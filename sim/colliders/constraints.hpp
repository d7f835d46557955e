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

/// The nearest vector whose components along the normals equal `least`. At most three constraints.
Constrained constrain_exactly(const Vec3& vector, std::span<const Constraint> constraints);

}  // namespace mote
