#include "io/images/display_image.hpp"

#include <OpenColorIO/OpenColorIO.h>

#include "core/math/color.hpp"
#include "core/math/portable_math.hpp"
#include "core/runtime/parallel.hpp"

namespace mote {
namespace {

namespace ocio = OCIO_NAMESPACE;

std::uint8_t byte_of(float level) { return static_cast<std::uint8_t>(std::lrint(255 * min(max(level, 0.0F), 1.0F))); }

/// OpenColorIO 2.1 has no built-in config, so the view is chained from its built-in transforms.
ocio::ConstCPUProcessorRcPtr make_view() {
    // This matrix converts Rec. 709 to ACES 2065-1, with Bradford's adaptation.
    constexpr std::array<double, 16> to_aces{0.439632981919,
                                             0.382988698152,
                                             0.177378319929,
                                             0,
                                             0.089776442959,
                                             0.813439428749,
                                             0.096784128292,
                                             0,
                                             0.017541170383,
                                             0.111546553302,
                                             0.870912276314,
                                             0,
                                             0,
                                             0,
                                             0,
                                             1};
    const auto chain = ocio::GroupTransform::Create();
    const auto matrix = ocio::MatrixTransform::Create();
    matrix->setMatrix(to_aces.data());
    chain->appendTransform(matrix);
    for (const char* style :
         {"ACES-OUTPUT - ACES2065-1_to_CIE-XYZ-D65 - SDR-VIDEO_1.0", "DISPLAY - CIE-XYZ-D65_to_sRGB"}) {
        const auto built_in = ocio::BuiltinTransform::Create();
        built_in->setStyle(style);
        chain->appendTransform(built_in);
    }
    return ocio::Config::CreateRaw()->getProcessor(chain)->getOptimizedCPUProcessor(ocio::OPTIMIZATION_LOSSLESS);
}

}  // namespace

DisplayImage apply_view_transform(const Bitmap& picture, double exposure) {
    static const ocio::ConstCPUProcessorRcPtr view = make_view();
    const auto gain = static_cast<float>(portable::pow(2, exposure));
    DisplayImage shown{picture.width, picture.height, 3, std::vector<std::uint8_t>(3 * picture.pixels.size())};
    parallel_chunks(picture.pixels.size(), 4096, [&](std::size_t begin, std::size_t end) {
        std::vector<Float4> pixels(end - begin);
        for (std::size_t i = begin; i < end; ++i)
            pixels[i - begin] = min(max(picture.pixels[i] * gain, Float4{}), splat(65504));
        ocio::PackedImageDesc description(pixels.data(), std::ssize(pixels), 1, 4);
        view->apply(description);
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
