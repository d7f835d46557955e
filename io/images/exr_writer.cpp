#include "io/images/exr_writer.hpp"

#include <Imath/half.h>
#include <OpenEXR/ImfChannelList.h>
#include <OpenEXR/ImfFrameBuffer.h>
#include <OpenEXR/ImfFramesPerSecond.h>
#include <OpenEXR/ImfHeader.h>
#include <OpenEXR/ImfOutputFile.h>
#include <OpenEXR/ImfStandardAttributes.h>
#include <OpenEXR/ImfStdIO.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

#include "core/runtime/parallel_algorithms.hpp"

namespace mote {
namespace {

Imath::M44f matrix_of(const Image::Matrix& values) {
    Imath::M44f matrix;
    std::ranges::copy(values, matrix.getValue());
    return matrix;
}

/// Returns the number of scanlines that the format compresses as one block.
std::size_t rows_in_block(ExrCompression compression) {
    constexpr std::array<std::size_t, 10> rows{1, 1, 1, 16, 32, 16, 32, 32, 32, 256};
    return rows.at(static_cast<std::size_t>(compression));
}

/// Writes a scanline EXR in parallel. OpenEXR compresses on a pool of threads of its own, beyond the number that a run
/// may use. So each strip of rows is written on one of ours as a file of its own, and their blocks are joined under one
/// header and one table of offsets.
class ExrWriter {
public:
    ExrWriter(const Bitmap& bitmap, const FrameRate& fps, const ExrFormat& format)
        : header_(bitmap.width, bitmap.height),
          precision_(format.precision),
          block_rows_(rows_in_block(format.compression)) {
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
        halved_.emplace_back(prefix, &bitmap);
    }

    void write(StagedFile& file) const {
        static_assert(std::endian::native == std::endian::little);
        const auto rows = static_cast<std::size_t>(header_.dataWindow().size().y) + 1;
        const std::vector<std::string> strips =
            parallel_map_chunks(rows, max<std::size_t>(block_rows_, 16), std::bind_front(&ExrWriter::blocks_of, this));

        Imf::StdOSStream stream;
        const Imf::OutputFile blank(stream, header_, 0);
        std::string head = stream.str();
        std::size_t entry = head.size() - chunk_count(rows, block_rows_) * sizeof(std::uint64_t);
        std::uint64_t offset = head.size();
        for (std::string_view strip : strips) {
            for (; !strip.empty(); entry += sizeof offset) {
                std::memcpy(&head[entry], &offset, sizeof offset);
                std::array<std::uint32_t, 2> row_and_size{};
                std::memcpy(row_and_size.data(), strip.data(), sizeof row_and_size);
                strip.remove_prefix(sizeof row_and_size + row_and_size[1]);
                offset += sizeof row_and_size + row_and_size[1];
            }
        }
        file.append(head);
        for (const std::string& strip : strips) file.append(strip);
    }

private:
    static constexpr std::string_view color_names = "RGBA";

    std::string blocks_of(std::size_t top, std::size_t bottom) const {
        Imf::Header header = header_;
        Imath::Box2i& window = header.dataWindow();
        window.min.y = static_cast<int>(top);
        window.max.y = static_cast<int>(bottom) - 1;
        const auto width = static_cast<std::size_t>(window.max.x) + 1;
        const std::size_t count = width * (bottom - top);

        Imf::FrameBuffer slices = slices_;
        Buffer<std::array<half, 4>> halves(count * halved_.size());
        std::array<half, 4>* own = halves.data();
        for (const auto& [prefix, bitmap] : halved_) {
            for (std::size_t i = 0; i < count; ++i) {
                const Float4 color = max(min(bitmap->pixels[top * width + i], splat(HALF_MAX)), splat(-HALF_MAX));
                own[i] = {half(color[0]), half(color[1]), half(color[2]), half(color[3])};
            }
            for (std::size_t i = 0; i < color_names.size(); ++i)
                slices.insert(prefix + color_names[i], Imf::Slice::Make(Imf::HALF, &(*own)[i], window, sizeof *own));
            own += count;
        }

        Imf::StdOSStream stream;
        Imf::OutputFile exr(stream, header, 0);
        const std::uint64_t head_size = stream.tellp();
        exr.setFrameBuffer(slices);
        exr.writePixels(static_cast<int>(bottom - top));
        return stream.str().substr(head_size);
    }

    Imf::Header header_;
    ExrPrecision precision_;
    std::size_t block_rows_;
    Imf::FrameBuffer slices_;
    std::vector<std::pair<std::string, const Bitmap*>> halved_;  // The layers stored as half, each with its prefix.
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
