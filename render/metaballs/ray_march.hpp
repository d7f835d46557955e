#pragma once

#include <span>

#include "render/metaballs/metaball_set.hpp"
#include "render/surfaces/render_shape.hpp"

namespace mote {

/// What a march looks for: where the ray enters the surface, any point inside, or where a ray from within leaves.
enum class MarchTarget { entry, any, exit };

/// Returns the distance along a ray, up to `length`, to `target` in the field of these balls; infinity if there is
/// none.
///
/// The root is isolated by recursive subdivision with interval bounds. The ray is cut into eight intervals at a time,
/// and one is searched only if the field's bound over it reaches the threshold. So no thin neck or small drop is
/// stepped over.
double march_metaballs(const MetaballSet& balls, std::span<const PacketRef> packets, const TimedRay& ray, double length,
                       MarchTarget target);

/// The metaball field and its blended attributes at a point.
struct FieldSample {
    float value;
    Vec3f gradient;
    Vec3f color, velocity;  ///< The balls' values, weighted by their contributions to the field.
};

FieldSample field_at(const MetaballSet& balls, std::span<const PacketRef> packets, const Vec3f& point, float time);

SurfacePoint metaball_surface_at(const MetaballSet& balls, std::span<const PacketRef> packets, const TimedRay& ray,
                                 double distance, bool is_backface);

}  // namespace mote
