#pragma once

#include <span>

#include "render/metaballs/balls.hpp"
#include "render/visible.hpp"

namespace mote {

/// How far along a ray, up to `length`, the field of these balls first reaches the threshold;
/// infinite if it does not. With `any`, some point inside the surface will do.
///
/// The ray is cut into eight stretches at a time, and one is entered only if the field's upper
/// bound over it reaches the threshold. So no thin neck or small drop is stepped over.
double march(const Balls& balls, std::span<const NearPacket> packets, const TimedRay& ray, double length, bool any);

/// The field's own normal, and the balls' colours weighted by their share of it.
SurfacePoint metaball_surface_at(const Balls& balls, std::span<const NearPacket> packets, const TimedRay& ray,
                                 double distance);

}  // namespace mote
