#include "io/images/exr.hpp"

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
#include <span>

#include "core/buffer.hpp"
#include "core/parallel.hpp"

namespace mote {
namespace {

Imath::M44f matrix_of(const Image::Matrix& values) {
    Imath::M44f matrix;
    std::ranges::copy(values, matrix.getValue());
    return matrix;
}

class ExrWriter {
public:
    ExrWriter(const Bitmap& bitmap, const FrameRate& fps, const ExrFormat& format)
        : header_(bitmap.width, bitmap.height), precision_(format.precision) {
        header_.compression() = static_cast<Imf::Compression>(format.compression);
        Imf::addChromaticities(header_, Imf::Chromaticities());  // The default is Rec. 709.
        Imf::addFramesPerSecond(header_, Imf::guessExactFps(fps.per_second()));
        add_colors("", bitmap);
    }

    Imf::Header& header() { return header_; }

    /// Each of `pixels` holds one number for each name.
    template <class Pixel, class Allocator>
    void add(const std::string& prefix, std::initializer_list<const char*> names, Imf::PixelType type,
             const std::vector<Pixel, Allocator>& pixels) {
        const std::byte* first = std::as_bytes(std::span(pixels)).data();
        for (const char* name : names) {
            header_.channels().insert(prefix + name, Imf::Channel(type));
            slices_.insert(prefix + name, Imf::Slice::Make(type, first, header_.dataWindow(), sizeof(Pixel)));
            first += sizeof(Pixel) / names.size();
        }
    }

    void add_colors(const std::string& prefix, const Bitmap& bitmap) {
        if (precision_ == Precision::single) return add(prefix, {"R", "G", "B", "A"}, Imf::FLOAT, bitmap.pixels);
        auto& halves = halves_.emplace_back(bitmap.pixels.size());
        parallel_chunks(halves.size(), 1 << 15, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) {
                const Float4 color = max(min(bitmap.pixels[i], splat(HALF_MAX)), splat(-HALF_MAX));
                halves[i] = {half(color[0]), half(color[1]), half(color[2]), half(color[3])};
            }
        });
        add(prefix, {"R", "G", "B", "A"}, Imf::HALF, halves);
    }

    /// Through memory, because OpenEXR hides a failure in the last write to a file.
    void write(StagedFile& file) const {
        Imf::setGlobalThreadCount(thread_count() > 1 ? thread_count() : 0);
        Imf::StdOSStream stream;
        {
            Imf::OutputFile exr(stream, header_);
            exr.setFrameBuffer(slices_);
            exr.writePixels(header_.dataWindow().size().y + 1);
        }
        file.write(stream.str());
    }

private:
    Imf::Header header_;
    Precision precision_;
    Imf::FrameBuffer slices_;
    std::vector<Buffer<std::array<half, 4>>> halves_;
};

}  // namespace

void write_exr(const Bitmap& bitmap, const FrameRate& fps, const ExrFormat& format, StagedFile& file) {
    ExrWriter(bitmap, fps, format).write(file);
}

void write_exr(const Image& image, const Layers& layers, const FrameRate& fps, const ExrFormat& format,
               StagedFile& file) {
    ExrWriter writer(image, fps, format);
    Imf::addWorldToCamera(writer.header(), matrix_of(image.world_to_camera));
    Imf::addWorldToNDC(writer.header(), matrix_of(image.world_to_ndc));
    if (layers.depth) writer.add("", {"Z"}, Imf::FLOAT, image.depth);
    if (layers.motion) writer.add("forward.", {"u", "v"}, Imf::FLOAT, image.motion);
    if (layers.normal) writer.add("N.", {"x", "y", "z"}, Imf::FLOAT, image.normal);
    for (std::size_t i = 0; layers.looks && i < image.looks.size(); ++i)
        writer.add_colors(image.looks[i].name + ".", image.looks[i].bitmap);
    writer.write(file);
}

}  // namespace mote
