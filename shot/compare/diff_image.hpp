#pragma once

#include <mutex>

#include "core/geometry/bounds.hpp"
#include "io/images/display_image.hpp"
#include "io/images/image_file.hpp"

namespace mote {

/// Thumbnails of two files, and a heat map of their differences. Points and volumes are projected along an axis.
/// Several threads may plot and mark at once.
class DiffImage {
public:
    /// The heat map shows the attribute, grid or channel `focus`. If that is empty, it shows what only one side has.
    explicit DiffImage(std::string focus) : focus_(std::move(focus)) {}

    const std::string& focus() const { return focus_; }
    /// True if nothing is drawn yet, and `focus` is empty or starts with `prefix`.
    bool should_draw(std::string_view prefix) const {
        return is_blank() && (focus_.empty() || focus_.starts_with(prefix));
    }
    bool is_blank() const { return width_ == 0; }

    void fit_to_points(const Bounds& bounds, std::size_t count);
    void fit_to_volume(const Bounds& bounds);
    /// Draws a square `size` metres wide, or a dot if that is 0, into side 0 (A) or 1 (B).
    void plot(int side, const Vec3& position, double size, double amount, const Vec3& color);
    void mark(const Vec3& position, double size, double error);

    void show_images(std::array<const ImageFile::Part*, 2> parts, std::array<bool, 2> is_linear);
    void mark_row(int x, int y, std::span<const double> errors);

    DisplayImage picture(int side) const;
    /// Draws the errors over a dimmed A. The colours span the three decades below `max_error()`.
    DisplayImage heat_map() const;
    /// Returns the largest finite error.
    double max_error() const;
    const std::string& view() const { return view_; }

    /// Returns the sRGB colour at `level`, from 0 to 1, on the heat map's scale.
    static Vec3 heat_color(double level);

private:
    struct Pixel {
        Vec3 color{};
        double amount = 0;
    };

    void resize(int width, int height);
    PixelWindow footprint(const Vec3& position, double size, double least_pixels) const;

    std::string focus_, view_;
    int width_ = 0, height_ = 0;
    std::array<std::vector<Pixel>, 2> plotted_;
    std::array<std::optional<DisplayImage>, 2> images_;
    std::vector<double> heat_;

    Vec3 centre_{}, right_{}, down_{};  // `right_` and `down_` are in pixels per metre.
    double dot_pixels_ = 1;
    double least_brightness_ = 0;
    PixelWindow shown_;
    int reduction_ = 1;
    std::mutex mutex_;
};

}  // namespace mote
