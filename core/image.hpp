#pragma once

#include <array>
#include <vector>

#include "core/vec3.hpp"

namespace mote {

/// The depth of a pixel that shows nothing.
inline constexpr float empty_depth = 1e10F;

/// A rendered picture, top row first.
struct Image {
    /// Row-major, for row vectors, as OpenEXR stores them.
    using Matrix = std::array<float, 16>;

    int width = 0;
    int height = 0;
    std::vector<Vec3f> color;  ///< Premultiplied.
    std::vector<float> alpha;
    std::vector<float> depth;  ///< Along the view axis; empty unless asked for.
    Matrix world_to_camera{};
    Matrix world_to_ndc{};
};

}  // namespace mote
