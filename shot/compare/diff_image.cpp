#include "shot/compare/diff_image.hpp"

#include <algorithm>

#include "core/math/color.hpp"

namespace mote {
namespace {

constexpr int max_diff_image_width = 960;

void put_srgb(DisplayImage& image, std::size_t pixel, const Vec3& color) {
    for (int i = 0; i < 3; ++i)
        image.bytes[3 * pixel + i] = static_cast<std::uint8_t>(std::lround(255 * min(max(color[i], 0.0), 1.0)));
}

DisplayImage blank_display(int width, int height) {
    return {width, height, 3, std::vector<std::uint8_t>(3 * static_cast<std::size_t>(width) * height)};
}

/// Box-filters a part's R, G and B (or else its Y, or its first channels) down by a factor of `reduction`.
Bitmap reduced(const ImageFile::Part& part, const PixelWindow& shown, int reduction, Bitmap bitmap) {
    std::vector<double> line(static_cast<std::size_t>(shown.width()));
    for (std::size_t i = 0; i < 3 && !part.channels.empty(); ++i) {
        const ImageFile::Channel* channel = part.find(std::string(1, "RGB"[i]));
        if (channel == nullptr) channel = part.find("Y");
        if (channel == nullptr) channel = &part.channels[i % part.channels.size()];
        for (int y = 0; y < shown.height(); ++y) {
            part.read_row(*channel, shown.left, shown.top + y, line);
            for (int x = 0; x < shown.width(); ++x) {
                const double value = std::isfinite(line[x]) ? min(line[x], 65504.0) : 0;
                bitmap.at(x / reduction, y / reduction)[i] += static_cast<float>(value / square(reduction));
            }
        }
    }
    return bitmap;
}

}  // namespace

void DiffImage::resize(int width, int height) {
    width_ = width;
    height_ = height;
    heat_.resize(static_cast<std::size_t>(width) * height);
}

void DiffImage::fit_to_volume(const Bounds& bounds) {
    const Vec3 size = bounds.is_empty() ? Vec3{} : bounds.size();
    centre_ = bounds.is_empty() ? Vec3{} : bounds.centre();
    const bool is_level = size.y < 0.15 * min(size.x, size.z);
    const bool is_edge_on = !is_level && size.x < 0.15 * size.z;
    view_ = is_level ? "from above" : (is_edge_on ? "from +X" : "from +Z");
    right_ = is_edge_on ? Vec3{0, 0, -1} : Vec3{1, 0, 0};
    down_ = is_level ? Vec3{0, 0, 1} : Vec3{0, -1, 0};
    resize(max_diff_image_width, max_diff_image_width * 9 / 16);
    const double metres_a_pixel = max(std::abs(dot(size, right_)) / width_, std::abs(dot(size, down_)) / height_);
    const double scale = metres_a_pixel > 1e-30 ? 0.9 / metres_a_pixel : 1;
    right_ *= scale;
    down_ *= scale;
    for (std::vector<Pixel>& pixels : plotted_) pixels.resize(heat_.size());
}

void DiffImage::fit_to_points(const Bounds& bounds, std::size_t count) {
    fit_to_volume(bounds);
    dot_pixels_ = count < 500 ? 5 : (count < 5000 ? 3 : (count < 50000 ? 2 : 1));
    least_brightness_ = 0.65;
}

PixelWindow DiffImage::footprint(const Vec3& position, double size, double least_pixels) const {
    const double x = width_ / 2.0 + dot(position - centre_, right_);
    const double y = height_ / 2.0 + dot(position - centre_, down_);
    if (!std::isfinite(x + y)) return {};
    const double half = max(size * length(right_), least_pixels) / 2;
    const auto edge = [](double at, int limit) {
        return static_cast<int>(std::lround(std::clamp<double>(at, 0, limit)));
    };
    return {edge(x - half, width_), edge(y - half, height_), edge(x + half, width_), edge(y + half, height_)};
}

void DiffImage::plot(int side, const Vec3& position, double size, double amount, const Vec3& color) {
    if (!is_finite(color) || !std::isfinite(amount)) return;
    const PixelWindow area = footprint(position, size, dot_pixels_);
    const Vec3 hue = max_component(color) > 0 ? color / max_component(color) : Vec3::all(0.3);
    // A voxel smaller than a pixel covers only its share.
    if (size > 0) amount *= square(min(size * length(right_), 1.0));
    const std::scoped_lock lock(mutex_);
    for (int y = area.top; y < area.bottom; ++y) {
        for (int x = area.left; x < area.right; ++x) {
            Pixel& pixel = plotted_.at(side)[y * width_ + x];
            pixel.color += hue * amount;
            pixel.amount += amount;
        }
    }
}

void DiffImage::mark(const Vec3& position, double size, double error) {
    const PixelWindow area = footprint(position, size, size > 0 ? 1 : dot_pixels_ + 2);
    const std::scoped_lock lock(mutex_);
    for (int y = area.top; y < area.bottom; ++y) {
        for (int x = area.left; x < area.right; ++x) heat_[y * width_ + x] = max(heat_[y * width_ + x], error);
    }
}

void DiffImage::show_images(std::array<const ImageFile::Part*, 2> parts, std::array<bool, 2> is_linear) {
    const PixelWindow& a = parts[0]->display;
    const PixelWindow& b = parts[1]->display;
    shown_ = {a.left, a.top, a.left + max(a.width(), b.width()), a.top + max(a.height(), b.height())};
    reduction_ = 1 + (max(shown_.width(), shown_.height()) - 1) / max_diff_image_width;
    resize(1 + (shown_.width() - 1) / reduction_, 1 + (shown_.height() - 1) / reduction_);
    view_ = is_linear[0] ? "through the ACES view" : "as stored";
    for (std::size_t side = 0; side < 2; ++side) {
        const Bitmap bitmap = reduced(*parts[side], shown_, reduction_, Bitmap::blank(width_, height_));
        images_[side] = is_linear[side] ? apply_view_transform(bitmap, 0) : blank_display(width_, height_);
        for (std::size_t i = 0; !is_linear[side] && i < heat_.size(); ++i)
            put_srgb(*images_[side], i, rgb_of(bitmap.pixels[i]).as<double>());
    }
}

void DiffImage::mark_row(int x, int y, std::span<const double> errors) {
    const std::scoped_lock lock(mutex_);
    for (const double error : errors) {
        double& heat = heat_[(y - shown_.top) / reduction_ * width_ + (x++ - shown_.left) / reduction_];
        heat = max(heat, error);
    }
}

DisplayImage DiffImage::picture(int side) const {
    if (images_.at(side)) return *images_.at(side);
    double most = 0;
    for (const std::vector<Pixel>& pixels : plotted_)
        most = max(most, std::ranges::max(pixels, {}, &Pixel::amount).amount);
    DisplayImage image = blank_display(width_, height_);
    for (std::size_t i = 0; i < heat_.size(); ++i) {
        const Pixel& pixel = plotted_.at(side)[i];
        if (pixel.amount <= 0) continue;
        const Vec3 hue = max(pixel.color / pixel.amount, Vec3{});
        const double brightness = least_brightness_ + (1 - least_brightness_) * std::sqrt(pixel.amount / most);
        put_srgb(image, i, Vec3{linear_to_srgb(hue.x), linear_to_srgb(hue.y), linear_to_srgb(hue.z)} * brightness);
    }
    return image;
}

double DiffImage::max_error() const {
    double most = 0;
    for (const double error : heat_) most = std::isfinite(error) ? max(most, error) : most;
    return most;
}

Vec3 DiffImage::heat_color(double level) {
    constexpr std::array stops{Vec3{0.22, 0.1, 0.55}, Vec3{0.7, 0.15, 0.5}, Vec3{0.98, 0.5, 0.15}, Vec3{1, 0.97, 0.65}};
    const double along = std::clamp(level, 0.0, 1.0) * 3;
    const auto lower = static_cast<std::size_t>(min(along, 2.0));
    return lerp(stops.at(lower), stops.at(lower + 1), along - static_cast<double>(lower));
}

DisplayImage DiffImage::heat_map() const {
    DisplayImage image = picture(0);
    const double top = max_error();
    for (std::size_t i = 0; i < heat_.size(); ++i) {
        const double dim = (image.bytes[3 * i] + image.bytes[3 * i + 1] + image.bytes[3 * i + 2]) / (3 * 255 * 4.0);
        if (heat_[i] == 0) {
            put_srgb(image, i, Vec3::all(dim));
        } else {
            put_srgb(image, i,
                     std::isinf(heat_[i]) ? Vec3{0.1, 0.9, 1} : heat_color(1 + std::log10(heat_[i] / top) / 3));
        }
    }
    return image;
}

}  // namespace mote
