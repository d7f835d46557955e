#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/image.hpp"

namespace mote {

/// A square of the picture. One thread draws all of it, in one order.
class Tile {
public:
    static constexpr int side = 32;

    static int count_along(int pixels) { return (pixels + side - 1) / side; }

    Tile(Image& image, std::size_t index)
        : image_(image),
          index_(index),
          left_(static_cast<int>(index) % count_along(image.width) * side),
          top_(static_cast<int>(index) / count_along(image.width) * side) {}

    std::size_t index() const { return index_; }
    int left() const { return left_; }
    int top() const { return top_; }
    int right() const { return std::min(left_ + side, image_.width); }
    int bottom() const { return std::min(top_ + side, image_.height); }
    bool has_depth() const { return !image_.depth.empty(); }

    Vec3f& color(int x, int y) { return image_.color[in_image(x, y)]; }
    float& alpha(int x, int y) { return image_.alpha[in_image(x, y)]; }
    float& depth(int x, int y) { return image_.depth[in_image(x, y)]; }

    /// Makes room to record how far each sample of each pixel sees.
    void keep_sample_depths(int samples) {
        samples_ = static_cast<std::size_t>(samples);
        sample_depths_.resize(samples_ * side * side);
    }
    /// To be filled in rising order; empty if they are not kept.
    std::span<float> sample_depths(int x, int y) {
        return {sample_depths_.data() + samples_ * static_cast<std::size_t>((y - top_) * side + x - left_), samples_};
    }

    /// The share of a pixel in which nothing opaque is nearer than `depth`.
    float unhidden_share(int x, int y, float depth) {
        const std::span<const float> depths = sample_depths(x, y);
        if (depths.empty() || depth <= depths.front()) return 1;
        return static_cast<float>(depths.end() - std::ranges::lower_bound(depths, depth)) /
               static_cast<float>(samples_);
    }

private:
    std::size_t in_image(int x, int y) const {
        return static_cast<std::size_t>(y) * static_cast<std::size_t>(image_.width) + static_cast<std::size_t>(x);
    }

    Image& image_;
    std::size_t index_;
    int left_;
    int top_;
    std::size_t samples_ = 0;
    std::vector<float> sample_depths_;
};

}  // namespace mote
