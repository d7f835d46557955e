#pragma once

#include <memory>
#include <string_view>

#include "io/images/display_image.hpp"

namespace mote {

/// Writes labels on pictures, in DejaVu Sans Mono.
class TextRenderer {
public:
    /// Throws Error if the font is not installed.
    explicit TextRenderer(int pixel_height);
    ~TextRenderer();
    TextRenderer(const TextRenderer&) = delete;
    TextRenderer& operator=(const TextRenderer&) = delete;

    /// Draws one line of UTF-8. If it is wider than `width` pixels, an ellipsis replaces its middle.
    void write(std::string_view text, int left, int baseline, int width, DisplayImage& image) const;

private:
    struct Font;

    std::unique_ptr<Font> font_;
};

}  // namespace mote
