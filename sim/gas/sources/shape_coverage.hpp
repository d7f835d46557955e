#pragma once

#include "sim/gas/sources/ball_coverage.hpp"

namespace mote {

/// Whether a shape has an inside. Any other acts as a source within a radius of itself.
bool has_inside(const Shape& shape);

/// Returns the cells that a source's shape covers as it moves through a step. Throws Error if they are too many.
Coverage cover_shape(const GasSource& source, const SourceStep& step);

/// Whether `cover_shape` gives the same for every step.
bool has_fixed_coverage(const GasSource& source, const SourceStep& step);

/// Returns a low estimate of the tiles that a source's shape covers at a time.
double estimate_tiles(const GasSource& source, const GasLattice& lattice, double time);

}  // namespace mote
