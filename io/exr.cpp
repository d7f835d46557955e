#include "io/exr.hpp"

#include <Imath/half.h>
#include <OpenEXR/ImfChannelList.h>
#include <OpenEXR/ImfFrameBuffer.h>
#include <OpenEXR/ImfFramesPerSecond.h>
#include <OpenEXR/ImfHeader.h>
#include <OpenEXR/ImfOutputFile.h>
#include <OpenEXR/ImfStandardAttributes.h>
#include <OpenEXR/ImfStdIO.h>
#include <OpenEXR/ImfThreading.h>

#include <algorithm>

#include "core/buffer.hpp"
#include "core/parallel.hpp"

namespace mote {
namespace {

constexpr std::array<const char*, 4> color_channels{"R", "G", "B", "A"};

Imath::M44f matrix_of(const Image::Matrix& values) {
    Imath::M44f matrix;
    std::ranges::copy(values, matrix.getValue());
    return matrix;
}

Imf::Header header_of(const Image& image, const FrameRate& fps, Compression compression) {
    Imf::Header header(image.width, image.height);
    header.compression() = static_cast<Imf::Compression>(compression);
    Imf::addChromaticities(header, Imf::Chromaticities());  // The default is Rec. 709.
    Imf::addFramesPerSecond(header, Imf::guessExactFps(fps.per_second()));
    Imf::addWorldToCamera(header, matrix_of(image.world_to_camera));
    Imf::addWorldToNDC(header, matrix_of(image.world_to_ndc));
    return header;
}

Buffer<std::array<half, 4>> to_half(const Image& image) {
    Buffer<std::array<half, 4>> pixels(image.alpha.size());
    parallel_chunks(pixels.size(), 1 << 15, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            const Vec3f color = min(image.color[i], Vec3f::all(HALF_MAX));
            pixels[i] = {half(color.x), half(color.y), half(color.z), half(image.alpha[i])};
        }
    });
    return pixels;
}

}  // namespace

void write_exr(const Image& image, const FrameRate& fps, const ExrFormat& format, StagedFile& file) {
    Imf::Header header = header_of(image, fps, format.compression);
    Imf::FrameBuffer slices;
    const auto add_channel = [&](const char* name, Imf::PixelType type, const void* first, std::size_t stride) {
        header.channels().insert(name, Imf::Channel(type));
        slices.insert(name, Imf::Slice::Make(type, first, header.dataWindow(), stride));
    };

    Buffer<std::array<half, 4>> halves;
    if (format.precision == Precision::half) {
        halves = to_half(image);
        for (std::size_t i = 0; i < 4; ++i)
            add_channel(color_channels.at(i), Imf::HALF, &halves[0][i], sizeof halves[0]);
    } else {
        for (int i = 0; i < 3; ++i)
            add_channel(color_channels.at(static_cast<std::size_t>(i)), Imf::FLOAT, &image.color[0][i], sizeof(Vec3f));
        add_channel("A", Imf::FLOAT, image.alpha.data(), sizeof(float));
    }
    if (!image.depth.empty()) add_channel("Z", Imf::FLOAT, image.depth.data(), sizeof(float));

    // Into memory, because OpenEXR hides a failure in the last write to a file.
    Imf::setGlobalThreadCount(thread_count() > 1 ? thread_count() : 0);
    Imf::StdOSStream stream;
    {
        Imf::OutputFile exr(stream, header);
        exr.setFrameBuffer(slices);
        exr.writePixels(image.height);
    }
    file.write(stream.str());
}

}  // namespace mote
