#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/images/text_renderer.hpp"
#include "shot/outputs/display_settings.hpp"

namespace mote {

/// An image made of a grid of thumbnails, each above its label.
class ContactSheet {
public:
    /// How a picture is shown. The plate may be of any size, or empty.
    struct Display {
        DisplaySettings settings;
        double time = 0;
        Bitmap plate;
    };

    static constexpr int max_width = 640;  ///< The width of a thumbnail, in pixels.

    /// `aspect` is the pictures' greatest height over their width.
    ContactSheet(std::size_t count, std::size_t columns, double aspect, std::size_t label_lines,
                 std::string_view title);

    void show(std::size_t cell, const Bitmap& picture, const Display& display);
    void label(std::size_t cell, const std::vector<std::string>& lines);
    /// Writes text in place of a cell's thumbnail.
    void show_message(std::size_t cell, std::string_view text);

    const DisplayImage& image() const { return image_; }

private:
    std::array<int, 2> corner_of(std::size_t cell) const;

    TextRenderer text_renderer_;
    std::size_t columns_;
    int width_, height_;  // These give the size of a thumbnail, in pixels.
    int row_height_;
    DisplayImage image_;
};

}  // namespace mote
