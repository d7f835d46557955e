#pragma once

#include <memory>

#include "core/geometry/body.hpp"
#include "core/geometry/ray.hpp"

namespace mote {

/// A ray at one moment of the shutter, in seconds from the frame's time.
struct TimedRay : Ray {
    float time;
};

struct Intersection {
    double distance = infinity;
    const void* part = nullptr;  ///< Whatever helps the geometry to find the place again.
};

/// What shading needs to know of a hit.
struct SurfacePoint {
    Vec3 normal;         ///< Toward the viewer's side.
    Vec3 shadow_origin;  ///< Just clear of the surface.
    Vec3 tint{1, 1, 1};
};

/// Opaque geometry that rays can hit.
class Visible {
public:
    virtual ~Visible() = default;

    /// Replaces `nearest`, and returns true, if the ray hits sooner.
    virtual bool intersect(const TimedRay& ray, Intersection& nearest) const = 0;

    virtual bool blocks(const TimedRay& ray, double distance) const {
        Intersection hit{distance};
        return intersect(ray, hit);
    }

    virtual SurfacePoint surface_at(const TimedRay& ray, const Intersection& hit) const = 0;
};

/// A plane's or a collider's geometry. Meshes are shaded smooth, except across creases.
std::shared_ptr<const Visible> make_visible(const Body& body);

}  // namespace mote
