#include "view/pictures/display.hpp"

#include <bit>
#include <cmath>

#include "io/images/jpeg_writer.hpp"

namespace mote {
namespace {

constexpr int jpeg_quality = 96;

/// Returns a picture whose levels, from 0 to 1, are `level_of` each pixel.
template <class LevelOf>
DisplayImage map_pixels(const Bitmap& values, LevelOf level_of) {
    DisplayImage shown{values.width, values.height, 3, std::vector<std::uint8_t>(3 * values.pixels.size())};
    parallel_chunks(values.pixels.size(), 4096, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            const Float4 levels = level_of(values.pixels[i]);
            for (std::size_t channel = 0; channel < 3; ++channel)
                shown.bytes[3 * i + channel] = byte_of(levels[channel]);
        }
    });
    return shown;
}

/// Returns the median of the depths that show something, which is drawn as middle grey.
float typical_depth(const Bitmap& values) {
    std::vector<float> depths;
    for (std::size_t i = 0; i < values.pixels.size(); i += 7) {
        if (values.pixels[i][0] > 0 && values.pixels[i][0] < empty_depth) depths.push_back(values.pixels[i][0]);
    }
    if (depths.empty()) return 1;
    std::ranges::nth_element(depths, depths.begin() + std::ssize(depths) / 2);
    return depths[depths.size() / 2];
}

Float4 color_of_hash(float hash) {
    const auto bits = std::bit_cast<std::uint32_t>(hash);
    const auto level = [&](unsigned shift) { return 0.2F + static_cast<float>(bits >> shift & 127U) / 160; };
    return Float4{level(0), level(7), level(14), 1};
}

}  // namespace

DisplayImage show_layer(const LayerSet& set, const Display& display) {
    const Layer& layer = *set.find(display.layer);
    const Bitmap& values = *layer.values;
    const auto gain = static_cast<float>(std::exp2(display.exposure));
    switch (layer.kind) {
        case Layer::Kind::light:
            return apply_view_transform(values, set.exposure + display.exposure, set.view,
                                        layer.name == color_layer && !set.plate.pixels.empty() ? &set.plate : nullptr);
        case Layer::Kind::display_color:
            return map_pixels(values, [&](Float4 pixel) {
                pixel *= values.has_straight_alpha ? gain * pixel[3] : gain;
                for (int i = 0; i < 3; ++i) pixel[i] = static_cast<float>(linear_to_srgb(pixel[i]));
                return pixel;
            });
        case Layer::Kind::alpha: return map_pixels(values, [&](Float4 pixel) { return splat(gain * pixel[3]); });
        case Layer::Kind::depth:
            return map_pixels(values, [middle = gain * typical_depth(values)](Float4 pixel) {
                return splat(pixel[0] > 0 ? 1 / (1 + square(square(pixel[0] / middle))) : 0);
            });
        case Layer::Kind::normal:
            return map_pixels(
                values, [&](Float4 pixel) { return rgb_of(pixel) == Vec3f{} ? Float4{} : 0.5F + 0.5F * gain * pixel; });
        case Layer::Kind::motion:
            // A move of a fiftieth of the width in one frame is the full range.
            return map_pixels(values, [scale = 25 * gain / static_cast<float>(values.width)](Float4 pixel) {
                return 0.5F + scale * pixel;
            });
        case Layer::Kind::objects:
            return map_pixels(values, [&](Float4 pixel) {
                return gain * (color_of_hash(pixel[0]) * pixel[1] + color_of_hash(pixel[2]) * pixel[3]);
            });
        case Layer::Kind::data: break;
    }
    return map_pixels(values,
                      [&](Float4 pixel) { return gain * (layer.channels.size() == 1 ? splat(pixel[0]) : pixel); });
}

std::string jpeg_of(const LayerSet& set, const Display& display) {
    return encode_jpeg(show_layer(set, display), jpeg_quality);
}

}  // namespace mote
