#pragma once

#include <cstdint>

#include "core/geometry/ray.hpp"
#include "core/math/portable_math.hpp"
#include "core/simd/float4.hpp"

namespace mote {

class RenderShape;

/// A ray at one moment of the shutter, in seconds from the frame's time.
struct TimedRay : Ray {
    float time;
    const RenderShape* inside_of = nullptr;  ///< The glass that it travels through.
};

struct Intersection {
    double distance = infinity;
    // Whatever helps the geometry to find the place again.
    const void* part = nullptr;
    std::uint32_t index = 0;
};

/// What shading needs to know of a hit.
struct SurfacePoint {
    Vec3 normal;               ///< Toward the viewer's side.
    Vec3 shadow_origin;        ///< Just clear of the surface.
    Vec3 transmit_origin;      ///< Just through it.
    bool is_backface = false;  ///< Seen from inside.
    Vec3 tint{1, 1, 1};
    Vec3 velocity{};
    Float4 paint{};  ///< Premultiplied, over the material's colour.
};

/// Opaque geometry that rays can hit.
class RenderShape {
public:
    virtual ~RenderShape() = default;

    /// Replaces `nearest`, and returns true, if the ray hits sooner.
    virtual bool intersect(const TimedRay& ray, Intersection& nearest) const = 0;

    virtual bool intersect_any(const TimedRay& ray, double distance) const {
        Intersection hit{distance};
        return intersect(ray, hit);
    }

    virtual SurfacePoint surface_at(const TimedRay& ray, const Intersection& hit) const = 0;
};

}  // namespace mote
