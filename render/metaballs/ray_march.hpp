#pragma once

#include <span>

#include "render/metaballs/metaball_set.hpp"
#include "render/surfaces/render_shape.hpp"

namespace mote {

/// Where a ray enters the surface; some point inside it; or where a ray from within leaves it.
enum class MarchTarget { entry, any, exit };

/// How far along a ray, up to `length`, that is in the field of these balls; infinite if nowhere.
///
/// The ray is cut into eight stretches at a time, and one is entered only if the field's upper
/// bound over it reaches the threshold. So no thin neck or small drop is stepped over.
double march_metaballs(const MetaballSet& balls, std::span<const PacketRef> packets, const TimedRay& ray, double length,
                       MarchTarget target);

struct FieldSample {
    float value;
    Vec3f gradient;
    Vec3f color, velocity;  ///< The balls', weighted by their share of the field.
};

FieldSample field_at(const MetaballSet& balls, std::span<const PacketRef> packets, const Vec3f& point, float time);

SurfacePoint metaball_surface_at(const MetaballSet& balls, std::span<const PacketRef> packets, const TimedRay& ray,
                                 double distance, bool is_backface);

}  // namespace mote
