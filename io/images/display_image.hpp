#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "core/grids/image.hpp"
#include "io/images/view_transform.hpp"

namespace mote {

/// An sRGB image with 8 bits a channel: either RGB, or RGBA with straight alpha.
struct DisplayImage {
    int width, height;
    int channels;
    std::vector<std::uint8_t> bytes;

    std::span<std::uint8_t> pixel(int x, int y) {
        const auto size = static_cast<std::size_t>(channels);
        return std::span(bytes).subspan((static_cast<std::size_t>(y) * width + x) * size, size);
    }
};

/// Rounds a level from 0 to 1 to 8 bits. Any other is clamped, and NaN becomes 0.
inline std::uint8_t byte_of(float level) {
    return static_cast<std::uint8_t>(std::lrint(255 * min(max(level, 0.0F), 1.0F)));
}

/// Lays the picture over a `plate` of its size, if there is one, and applies a view after `exposure` stops. Alpha is
/// dropped.
DisplayImage apply_view_transform(const Bitmap& picture, double exposure, const ViewTransform& view = {},
                                  const Bitmap* plate = nullptr);

/// Encodes a linear, premultiplied texture as sRGB with straight alpha, without a view transform.
DisplayImage encode_texture(const Bitmap& texture);

}  // namespace mote
