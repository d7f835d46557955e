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
    const RenderShape* inside_of = nullptr;  ///< The glass shape that the ray travels inside, or null.
};

/// A ray's hit on a shape, from which `RenderShape::surface_at` computes the shading data.
struct Intersection {
    double distance = infinity;
    // The shape that was hit stores here whatever identifies the part, such as a triangle index.
    const void* part = nullptr;
    std::uint32_t index = 0;
};

/// What shading needs to know of a hit.
struct SurfacePoint {
    Vec3 normal;               ///< The shading normal, on the viewer's side.
    Vec3 shadow_origin;        ///< The origin for shadow and reflected rays, just above the surface.
    Vec3 transmit_origin;      ///< The origin for refracted rays, just below the surface.
    bool is_backface = false;  ///< True if the ray hit the surface from inside.
    Vec3 tint{1, 1, 1};
    Vec3 velocity{};
    Float4 paint{};  ///< Premultiplied paint, composited over the material's colour.
};

/// The interface of geometry that rays can hit, over one frame's shutter interval.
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
