#include "io/images/display_image.hpp"

#include "core/math/color.hpp"
#include "core/math/portable_math.hpp"
#include "core/runtime/parallel.hpp"

namespace mote {

DisplayImage apply_view_transform(const Bitmap& picture, double exposure, const ViewTransform& view,
                                  const Bitmap* plate) {
    const auto gain = static_cast<float>(portable::pow(2, exposure));
    DisplayImage shown{picture.width, picture.height, 3, std::vector<std::uint8_t>(3 * picture.pixels.size())};
    parallel_chunks(picture.pixels.size(), 4096, [&](std::size_t begin, std::size_t end) {
        std::vector<Float4> pixels(end - begin);
        for (std::size_t i = begin; i < end; ++i) {
            const Float4 color = plate != nullptr ? picture.pixels[i] + plate->pixels[i] * (1 - picture.pixels[i][3])
                                                  : picture.pixels[i];
            pixels[i - begin] = min(max(color * gain, Float4{}), splat(65504));
        }
        view.apply(pixels);
        for (std::size_t i = 3 * begin; i < 3 * end; ++i) shown.bytes[i] = byte_of(pixels[i / 3 - begin][i % 3]);
    });
    return shown;
}

DisplayImage encode_texture(const Bitmap& texture) {
    DisplayImage encoded{texture.width, texture.height, 4, std::vector<std::uint8_t>(4 * texture.pixels.size())};
    parallel_chunks(texture.pixels.size(), 4096, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            const Float4 pixel = texture.pixels[i];
            for (std::size_t channel = 0; channel < 3 && pixel[3] > 0; ++channel)
                encoded.bytes[4 * i + channel] = byte_of(static_cast<float>(linear_to_srgb(pixel[channel] / pixel[3])));
            encoded.bytes[4 * i + 3] = byte_of(pixel[3]);
        }
    });
    return encoded;
}

}  // namespace mote
