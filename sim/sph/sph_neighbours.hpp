#pragma once

#include <optional>

#include "core/geometry/neighbour_grid.hpp"
#include "sim/sph/sph_particles.hpp"

namespace mote {

/// The particles whose spacings lie within one octave. They follow one another in the order of their grid.
struct SizeClass {
    NeighbourGrid grid;
    std::size_t first;      ///< The index of its first particle.
    float largest_spacing;  ///< In the step's units.
};

/// Fills the chunks' lists of neighbours from the places. `unit` is the step's unit of length, in metres. Gives up and
/// returns the index of a particle if one has thousands of neighbours of its own size.
std::optional<std::size_t> find_neighbours(std::span<const SizeClass> classes, double unit, SphParticles& particles);

}  // namespace mote
