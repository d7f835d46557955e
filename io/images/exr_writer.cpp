#include "io/images/exr_writer.hpp"

#include <Imath/half.h>
#include <ImfDeepFrameBuffer.h>
#include <ImfDeepScanLineOutputFile.h>
#include <ImfPartType.h>
#include <ImfStringAttribute.h>
#include <OpenEXR/ImfChannelList.h>
#include <OpenEXR/ImfFrameBuffer.h>
#include <OpenEXR/ImfFramesPerSecond.h>
#include <OpenEXR/ImfHeader.h>
#include <OpenEXR/ImfOutputFile.h>
#include <OpenEXR/ImfStandardAttributes.h>
#include <OpenEXR/ImfStdIO.h>
#include <OpenEXR/ImfThreading.h>
#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <nlohmann/json.hpp>
#include <span>

#include "core/runtime/parallel.hpp"
#include "io/images/half_float.hpp"

namespace mote {
namespace {

constexpr std::array deep_channels{"R", "G", "B", "A", "Z", "ZBack"};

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

Imf::Header make_header(const Bitmap& bitmap, const FrameRate& fps, const ExrFormat& format) {
    Imf::Header header(bitmap.width, bitmap.height);
    header.compression() = static_cast<Imf::Compression>(format.compression);
    const Imf::Chromaticities acescg({0.713F, 0.293F}, {0.165F, 0.830F}, {0.128F, 0.044F}, {0.32168F, 0.33767F});
    Imf::addChromaticities(
        header, format.primaries == ExrPrimaries::acescg ? acescg : Imf::Chromaticities());  // The default is Rec. 709.
    Imf::addFramesPerSecond(header, Imf::guessExactFps(fps.per_second()));
    return header;
}

void add_camera(Imf::Header& header, const Image& image) {
    Imf::addWorldToCamera(header, matrix_of(image.world_to_camera));
    Imf::addWorldToNDC(header, matrix_of(image.world_to_ndc));
}

/// Converts a Rec. 709 colour to the file's primaries, with Bradford's adaptation, and caps it for its precision.
Float4 stored_color(Float4 color, const ExrFormat& format) {
    if (format.primaries == ExrPrimaries::acescg)
        color = Float4{0.61309740F, 0.07019372F, 0.02061559F, 0} * color[0] +
                Float4{0.33952315F, 0.91635388F, 0.10956977F, 0} * color[1] +
                Float4{0.04737945F, 0.01345240F, 0.86981464F, 0} * color[2] + Float4{0, 0, 0, color[3]};
    return format.precision == ExrPrecision::half ? max(min(color, splat(HALF_MAX)), splat(-HALF_MAX)) : color;
}

Imf::PixelType color_type(const ExrFormat& format) {
    return format.precision == ExrPrecision::half ? Imf::HALF : Imf::FLOAT;
}

/// A colour in either precision. Halves take up its first eight bytes.
struct StoredColor {
    std::array<char, sizeof(Float4)> bytes;

    static StoredColor of(Float4 color, const ExrFormat& format) {
        color = stored_color(color, format);
        if (format.precision == ExrPrecision::single) return std::bit_cast<StoredColor>(color);
        return std::bit_cast<StoredColor>(std::array<std::array<std::uint16_t, 4>, 2>{half_bits_of(color)});
    }
    static std::size_t offset_of(std::size_t channel, const ExrFormat& format) {
        return channel * (format.precision == ExrPrecision::half ? sizeof(half) : sizeof(float));
    }
};

/// Collects the channels of a scanline EXR, and writes them. The bytes do not depend on the number of threads.
class ExrWriter {
public:
    ExrWriter(const Bitmap& bitmap, const FrameRate& fps, const ExrFormat& format)
        : header_(make_header(bitmap, fps, format)), format_(format) {
        add_colors("", "RGBA", bitmap);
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

    void add_colors(const std::string& prefix, std::string_view names, const Bitmap& bitmap) {
        for (const char name : names) header_.channels().insert(prefix + name, Imf::Channel(color_type(format_)));
        color_layers_.push_back({prefix, names, &bitmap});
    }

    void write(StagedFile& file) const {
        const int threads = prepare_exr_threads();
        // Converting a band of rows at a time bounds the memory. A band has blocks for every thread.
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
    /// A bitmap whose colours are converted as they are written.
    struct ColorLayer {
        std::string prefix;
        std::string_view names;
        const Bitmap* bitmap;
    };

    void write_band(Imf::OutputFile& exr, int top, int bottom) const {
        Imath::Box2i window = header_.dataWindow();
        window.min.y = top;
        window.max.y = bottom - 1;
        const auto width = static_cast<std::size_t>(window.max.x) + 1;
        const std::size_t count = width * (bottom - top);

        Imf::FrameBuffer slices = slices_;
        Buffer<StoredColor> colors(count * color_layers_.size());
        StoredColor* own = colors.data();
        for (const auto& [prefix, names, bitmap] : color_layers_) {
            const Float4* const pixels = &bitmap->pixels[top * width];
            parallel_chunks(count, std::size_t{1} << 15U, [&](std::size_t begin, std::size_t end) {
                for (std::size_t i = begin; i < end; ++i) own[i] = StoredColor::of(pixels[i], format_);
            });
            for (std::size_t i = 0; i < names.size(); ++i)
                slices.insert(prefix + names[i],
                              Imf::Slice::Make(color_type(format_), &own->bytes[StoredColor::offset_of(i, format_)],
                                               window, sizeof *own));
            own += count;
        }
        exr.setFrameBuffer(slices);
        exr.writePixels(bottom - top);
    }

    Imf::Header header_;
    ExrFormat format_;
    Imf::FrameBuffer slices_;
    std::vector<ColorLayer> color_layers_;
};

void add_cryptomatte(const Image& image, ExrWriter& writer) {
    // The key is the first seven digits of the hash of the layer's name.
    const auto describe = [&](std::string_view key, const std::string& value) {
        writer.header().insert(fmt::format("cryptomatte/3ae39a5/{}", key), Imf::StringAttribute(value));
    };
    nlohmann::json manifest = nlohmann::json::object();
    for (const auto& [name, hash] : image.cryptomatte_manifest) manifest[name] = fmt::format("{:08x}", hash);
    describe("name", "CryptoObject");
    describe("hash", "MurmurHash3_32");
    describe("conversion", "uint32_to_float32");
    describe("manifest", manifest.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace));
    for (std::size_t i = 0; i < image.cryptomatte.size(); ++i)
        writer.add(fmt::format("CryptoObject{:02}.", i), {"R", "G", "B", "A"}, Imf::FLOAT, image.cryptomatte[i].pixels);
}

/// Writes one row of deep samples. The slices have no stride from row to row, so they serve whichever is next.
void write_deep_row(std::span<const std::span<const DeepSample>> pixels, const ExrFormat& format,
                    Imf::DeepScanLineOutputFile& exr) {
    struct StoredSample {
        StoredColor color;
        float near, far;
    };
    std::vector<StoredSample> samples;
    std::vector<unsigned> counts;
    for (const std::span<const DeepSample> pixel : pixels) {
        counts.push_back(static_cast<unsigned>(pixel.size()));
        for (const DeepSample& sample : pixel)
            samples.push_back({StoredColor::of(std::bit_cast<Float4>(sample.color), format), sample.near, sample.far});
    }
    samples.emplace_back();  // An empty pixel at the end points at this.

    Imf::DeepFrameBuffer slices;
    slices.insertSampleCountSlice(Imf::Slice(Imf::UINT, reinterpret_cast<char*>(counts.data()), sizeof(unsigned), 0));
    std::array<std::vector<char*>, deep_channels.size()> pointers;
    for (std::size_t channel = 0; channel < pointers.size(); ++channel) {
        const std::size_t offset =
            channel < 4 ? StoredColor::offset_of(channel, format) : sizeof(StoredColor) + (channel - 4) * sizeof(float);
        StoredSample* next = samples.data();
        for (const unsigned count : counts)
            pointers[channel].push_back(reinterpret_cast<char*>(std::exchange(next, next + count)) + offset);
        slices.insert(deep_channels[channel], Imf::DeepSlice(channel < 4 ? color_type(format) : Imf::FLOAT,
                                                             reinterpret_cast<char*>(pointers[channel].data()),
                                                             sizeof(char*), 0, sizeof(StoredSample)));
    }
    exr.setFrameBuffer(slices);
    exr.writePixels(1);
}

}  // namespace

void write_exr(const Bitmap& bitmap, const FrameRate& fps, const ExrFormat& format, StagedFile& file) {
    ExrWriter(bitmap, fps, format).write(file);
}

void write_exr(const Image& image, const AovSet& layers, const FrameRate& fps, const ExrFormat& format,
               StagedFile& file) {
    ExrWriter writer(image, fps, format);
    add_camera(writer.header(), image);
    if (layers.depth) writer.add("", {"Z"}, Imf::FLOAT, image.depth);
    if (layers.motion) writer.add("forward.", {"u", "v"}, Imf::FLOAT, image.motion);
    if (layers.normal) writer.add("N.", {"x", "y", "z"}, Imf::FLOAT, image.normal);
    for (std::size_t i = 0; layers.looks && i < image.looks.size(); ++i)
        writer.add_colors(image.looks[i].name + ".", "RGBA", image.looks[i].bitmap);
    if (layers.albedo) writer.add_colors("albedo.", "RGB", image.albedo);
    for (std::size_t i = 0; layers.lights && i < image.lights.size(); ++i)
        writer.add_colors(image.lights[i].name + ".", "RGB", image.lights[i].bitmap);
    if (layers.cryptomatte) add_cryptomatte(image, writer);
    writer.write(file);
}

void write_deep_exr(const Image& image, const FrameRate& fps, const ExrFormat& format, StagedFile& file) {
    Imf::Header header = make_header(image, fps, format);
    header.setType(Imf::DEEPSCANLINE);
    add_camera(header, image);
    Imf::addDeepImageState(header, Imf::DIS_SORTED);
    for (std::size_t channel = 0; channel < deep_channels.size(); ++channel)
        header.channels().insert(deep_channels[channel], Imf::Channel(channel < 4 ? color_type(format) : Imf::FLOAT));
    Imf::StdOSStream stream;
    {
        Imf::DeepScanLineOutputFile exr(stream, header, 0);
        for (int y = 0; y < image.height; ++y)
            write_deep_row(std::span(image.deep).subspan(image.index_of(0, y), image.width), format, exr);
    }
    file.append(stream.str());
}

}  // namespace mote
