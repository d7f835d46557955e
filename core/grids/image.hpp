#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "core/runtime/buffer.hpp"
#include "core/runtime/parallel.hpp"
#include "core/simd/float4.hpp"

namespace mote {

/// The depth of a pixel that shows nothing.
inline constexpr float empty_depth = 1e10F;

/// Selects the AOVs (arbitrary output variables) that an image holds besides its colour.
struct AovSet {
    bool depth = false;
    bool motion = false;
    bool normal = false;
    bool looks = false;

    bool has_data() const { return depth || motion || normal; }
    friend AovSet operator|(const AovSet& a, const AovSet& b) {
        return {a.depth || b.depth, a.motion || b.motion, a.normal || b.normal, a.looks || b.looks};
    }
};

/// An image of linear RGBA pixels, top row first.
struct Bitmap {
    /// The longest side of a texture or an environment.
    static constexpr int max_dimension = 16384;

    int width = 0;
    int height = 0;
    Buffer<Float4> pixels{};
    /// True for a picture from a file whose colours are not yet multiplied by their alpha, as a PNG's are not.
    bool has_straight_alpha = false;
    static Bitmap blank(int width, int height) {
        Bitmap bitmap{width, height,
                      Buffer<Float4>(static_cast<std::size_t>(width) * static_cast<std::size_t>(height))};
        parallel_chunks(bitmap.pixels.size(), 1 << 17, [&](std::size_t begin, std::size_t end) {
            std::fill_n(&bitmap.pixels[begin], end - begin, Float4{});
        });
        return bitmap;
    }
    std::size_t index_of(int x, int y) const {
        return static_cast<std::size_t>(y) * static_cast<std::size_t>(width) + static_cast<std::size_t>(x);
    }
    Float4& at(int x, int y) { return pixels[index_of(x, y)]; }
    const Float4& at(int x, int y) const { return pixels[index_of(x, y)]; }

    /// Samples at coordinates from (0, 0) at the top left to (1, 1), clamped to the edge.
    Float4 bilinear(float u, float v) const {
        const auto place = [](float fraction, int size) {
            return min(max(fraction * static_cast<float>(size) - 0.5F, 0.0F), static_cast<float>(size - 1));
        };
        const float x = place(u, width);
        const float y = place(v, height);
        const auto left = static_cast<int>(x);
        const auto top = static_cast<int>(y);
        const auto along = [&](int row) {
            return lerp(at(left, row), at(min(left + 1, width - 1), row), x - static_cast<float>(left));
        };
        return lerp(along(top), along(min(top + 1, height - 1)), y - static_cast<float>(top));
    }
};

/// A rendered image, premultiplied, with its AOVs. An AOV that nothing asked for is empty.
struct Image : Bitmap {
    /// A 4×4 matrix, row-major and for row vectors, as OpenEXR stores them.
    using Matrix = std::array<float, 16>;
    /// Screen-space motion in pixels a frame, right and up.
    using MotionVector = std::array<float, 2>;

    /// The AOV that holds one named look's part of the image.
    struct LookLayer {
        std::string name;
        Bitmap bitmap;
    };

    std::vector<float> depth{};  ///< Distance along the view axis.
    std::vector<MotionVector> motion{};
    std::vector<Vec3f> normal{};
    std::vector<LookLayer> looks{};
    Matrix world_to_camera{};
    Matrix world_to_ndc{};
};

}  // namespace mote
