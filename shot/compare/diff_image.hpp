#pragma once

#include <mutex>

#include "core/geometry/bounds.hpp"
#include "io/images/display_image.hpp"
#include "io/images/image_file.hpp"

namespace mote {

/// Small pictures of two files and of where they differ. Points and volumes are seen along an axis.
/// Marks and plots may come from several threads.
class DiffImage {
public:
    /// The heat map is of the attribute, grid or channel `focus`; with none, of what only one side has.
    explicit DiffImage(std::string focus) : focus_(std::move(focus)) {}

    const std::string& focus() const { return focus_; }
    /// Whether it is still blank, and should show the part of a file whose names begin so.
    bool should_draw(std::string_view prefix) const {
        return is_blank() && (focus_.empty() || focus_.starts_with(prefix));
    }
    bool is_blank() const { return width_ == 0; }

    void fit_to_points(const Bounds& bounds, std::size_t count);
    void fit_to_volume(const Bounds& bounds);
    /// A square of `size` metres, or a dot.
    void plot(int side, const Vec3& position, double size, double amount, const Vec3& color);
    void mark(const Vec3& position, double size, double error);

    void show_images(std::array<const ImageFile::Part*, 2> parts, std::array<bool, 2> is_linear);
    void mark_row(int x, int y, std::span<const double> errors);

    DisplayImage picture(int side) const;
    /// Over a dim A. Its colours span the three decades below `hottest`.
    DisplayImage heat_map() const;
    /// The largest finite gap.
    double max_error() const;
    const std::string& view() const { return view_; }

    /// From 0 to 1 along the heat map's scale, in sRGB.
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

    Vec3 centre_{}, right_{}, down_{};  // The last two in pixels a metre.
    double dot_pixels_ = 1;
    double least_brightness_ = 0;
    PixelWindow shown_;
    int reduction_ = 1;
    std::mutex mutex_;
};

}  // namespace mote
