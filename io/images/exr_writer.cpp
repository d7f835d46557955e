#include "io/images/exr_writer.hpp"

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
#include <mutex>
#include <span>

#include "core/runtime/parallel.hpp"

namespace mote {
namespace {

Imath::M44f matrix_of(const Image::Matrix& values) {
    Imath::M44f matrix;
    std::ranges::copy(values, matrix.getValue());
    return matrix;
}

/// Grows OpenEXR's pool to the run's number of threads, and returns how many a file may use. With 0, the library
/// compresses on the calling thread.
int prepare_exr_threads() {
    const int threads = thread_count() > 1 ? thread_count() : 0;
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    if (Imf::globalThreadCount() < threads) Imf::setGlobalThreadCount(threads);
    return threads;
}

/// Collects the channels of a scanline EXR, and writes them. The bytes do not depend on the number of threads.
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
        if (precision_ == ExrPrecision::single) return add(prefix, {"R", "G", "B", "A"}, Imf::FLOAT, bitmap.pixels);
        for (const char name : color_names) header_.channels().insert(prefix + name, Imf::Channel(Imf::HALF));
        half_layers_.emplace_back(prefix, &bitmap);
    }

    void write(StagedFile& file) const {
        const int threads = prepare_exr_threads();
        // Converting a band of rows at a time bounds the memory for halves. A band has blocks for every thread.
        const int band_rows = 128 * max(threads, 2);
        Imf::StdOSStream stream;
        {
            Imf::OutputFile exr(stream, header_, threads);
            const int rows = header_.dataWindow().size().y + 1;
            for (int top = 0; top < rows; top += band_rows) write_band(exr, top, min(top + band_rows, rows));
        }
        file.append(stream.str());
    }

private:
    static constexpr std::string_view color_names = "RGBA";

    void write_band(Imf::OutputFile& exr, int top, int bottom) const {
        Imath::Box2i window = header_.dataWindow();
        window.min.y = top;
        window.max.y = bottom - 1;
        const auto width = static_cast<std::size_t>(window.max.x) + 1;
        const std::size_t count = width * (bottom - top);

        Imf::FrameBuffer slices = slices_;
        Buffer<std::array<half, 4>> halves(count * half_layers_.size());
        std::array<half, 4>* own = halves.data();
        for (const auto& [prefix, bitmap] : half_layers_) {
            const Float4* const pixels = &bitmap->pixels[top * width];
            parallel_chunks(count, std::size_t{1} << 15U, [&](std::size_t begin, std::size_t end) {
                for (std::size_t i = begin; i < end; ++i) {
                    const Float4 color = max(min(pixels[i], splat(HALF_MAX)), splat(-HALF_MAX));
                    own[i] = {half(color[0]), half(color[1]), half(color[2]), half(color[3])};
                }
            });
            for (std::size_t i = 0; i < color_names.size(); ++i)
                slices.insert(prefix + color_names[i], Imf::Slice::Make(Imf::HALF, &(*own)[i], window, sizeof *own));
            own += count;
        }
        exr.setFrameBuffer(slices);
        exr.writePixels(bottom - top);
    }

    Imf::Header header_;
    ExrPrecision precision_;
    Imf::FrameBuffer slices_;
    std::vector<std::pair<std::string, const Bitmap*>>
        half_layers_;  // The layers stored as half, each with its prefix.
};

}  // namespace

void write_exr(const Bitmap& bitmap, const FrameRate& fps, const ExrFormat& format, StagedFile& file) {
    ExrWriter(bitmap, fps, format).write(file);
}

void write_exr(const Image& image, const AovSet& layers, const FrameRate& fps, const ExrFormat& format,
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
