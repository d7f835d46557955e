#pragma once

#include "sim/gas/walls/gas_geometry.hpp"

namespace mote {

/// Diffuses a velocity between smooth walls. `diffusion` is the viscosity × the time, in m². It takes the stages of the
/// first-order Runge-Kutta-Legendre method (Meyer, Balsara and Aslam 2014), whose number grows only with the square
/// root of that. Throws Error if they would be too many.
void diffuse_velocity(const GasGeometry& geometry, double diffusion, const Vec3f& wind, VectorTileField& velocity,
                      TileField& scratch);

}  // namespace mote
