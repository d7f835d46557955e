#pragma once

#include <span>

#include "render/metaballs/balls.hpp"
#include "render/surfaces/visible.hpp"

namespace mote {

/// Where a ray enters the surface; some point inside it; or where a ray from within leaves it.
enum class Goal { entry, any, exit };

/// How far along a ray, up to `length`, that is in the field of these balls; infinite if nowhere.
///
/// The ray is cut into eight stretches at a time, and one is entered only if the field's upper
/// bound over it reaches the threshold. So no thin neck or small drop is stepped over.
double march(const Balls& balls, std::span<const NearPacket> packets, const TimedRay& ray, double length, Goal goal);

struct FieldSums {
    float value;
    Vec3f gradient;
    Vec3f color, velocity;  ///< The balls', weighted by their share of the field.
};

FieldSums field_at(const Balls& balls, std::span<const NearPacket> packets, const Vec3f& point, float time);

SurfacePoint metaball_surface_at(const Balls& balls, std::span<const NearPacket> packets, const TimedRay& ray,
                                 double distance, bool is_back);

}  // namespace mote
