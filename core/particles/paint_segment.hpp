#pragma once

#include <compare>
#include <cstdint>

#include "core/math/vec3.hpp"

namespace mote {

/// A straight piece of a particle's contact with a mesh that is being painted.
struct PaintSegment {
    /// Identifies a stroke by the collider that is painted and the particle that paints it.
    struct StrokeKey {
        std::uint32_t collider, emitter;
        std::uint64_t key;

        friend auto operator<=>(const StrokeKey&, const StrokeKey&) = default;
    };

    StrokeKey stroke_key;
    double begin, end;  ///< In seconds.
    Vec3 from, to;      ///< The end points, on the mesh as its first file has it.
    Vec3f color;
    float opacity;
};

}  // namespace mote
