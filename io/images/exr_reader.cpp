#include <OpenEXR/ImfChannelList.h>
#include <OpenEXR/ImfFrameBuffer.h>
#include <OpenEXR/ImfHeader.h>
#include <OpenEXR/ImfInputFile.h>
#include <OpenEXR/ImfStdIO.h>

#include "core/error.hpp"
#include "io/images/bitmap_file.hpp"

namespace mote {
namespace {

std::int64_t width_of(const Imath::Box2i& box) { return std::int64_t{box.max.x} - box.min.x + 1; }
std::int64_t height_of(const Imath::Box2i& box) { return std::int64_t{box.max.y} - box.min.y + 1; }

Bitmap blank_for(const Imath::Box2i& box) {
    check_bitmap_size(width_of(box), height_of(box));
    return Bitmap::blank(static_cast<int>(width_of(box)), static_cast<int>(height_of(box)));
}

Bitmap read_display_window(Imf::InputFile& file) {
    const Imf::ChannelList& channels = file.header().channels();
    const bool is_grey = channels.findChannel("R") == nullptr;
    if (is_grey && (channels.findChannel("Y") == nullptr || channels.findChannel("RY") != nullptr))
        throw Error("has neither R, G and B channels, nor Y alone");
    if (!file.isComplete()) throw Error("is truncated");

    const Imath::Box2i data = file.header().dataWindow();
    const Imath::Box2i display = file.header().displayWindow();
    Bitmap picture = blank_for(display);
    check_bitmap_size(width_of(data), height_of(data));
    std::vector<std::array<float, 4>> stored(static_cast<std::size_t>(width_of(data) * height_of(data)));
    Imf::FrameBuffer slices;
    const std::array names{is_grey ? "Y" : "R", "G", "B", "A"};
    for (std::size_t i = 0; i < 4; ++i)
        slices.insert(names.at(i),
                      Imf::Slice::Make(Imf::FLOAT, &stored[0].at(i), data, sizeof stored[0], 0, 1, 1, i == 3 ? 1 : 0));
    file.setFrameBuffer(slices);
    file.readPixels(data.min.y, data.max.y);

    for (int y = greater(data.min.y, display.min.y); y <= lesser(data.max.y, display.max.y); ++y) {
        for (int x = greater(data.min.x, display.min.x); x <= lesser(data.max.x, display.max.x); ++x) {
            const auto [r, g, b, a] =
                stored[static_cast<std::size_t>((y - data.min.y) * width_of(data) + x - data.min.x)];
            picture.at(x - display.min.x, y - display.min.y) = is_grey ? Float4{r, r, r, a} : Float4{r, g, b, a};
        }
    }
    return picture;
}

}  // namespace

Bitmap parse_exr(const std::string& bytes) {
    try {
        Imf::StdISStream stream;
        stream.str(bytes);
        Imf::InputFile file(stream);
        return read_display_window(file);
    } catch (const Iex::BaseExc& error) {
        throw Error("is truncated, or not a readable EXR file: {}", error.what());
    }
}

}  // namespace mote
