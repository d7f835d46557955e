#include <OpenEXR/ImfChannelList.h>
#include <OpenEXR/ImfFrameBuffer.h>
#include <OpenEXR/ImfHeader.h>
#include <OpenEXR/ImfInputPart.h>
#include <OpenEXR/ImfMultiPartInputFile.h>
#include <OpenEXR/ImfPartType.h>
#include <OpenEXR/ImfRgbaFile.h>
#include <OpenEXR/ImfStandardAttributes.h>
#include <OpenEXR/ImfStdIO.h>

#include <map>

#include "core/error.hpp"
#include "core/runtime/text.hpp"
#include "io/images/deep_exr_reader.hpp"
#include "io/images/image_file.hpp"

namespace mote {
namespace {

PixelWindow window_of(const Imath::Box2i& box) {
    constexpr int max_dimension = 65536;
    const PixelWindow window{box.min.x, box.min.y, box.max.x + 1, box.max.y + 1};
    if (max(window.width(), window.height()) > max_dimension)
        throw Error("is {} × {} pixels; each side may have up to {}", window.width(), window.height(), max_dimension);
    return window;
}

/// Maps channel names in the file to the names that the channels get when read.
using ChannelNames = std::map<std::string, std::string>;

bool is_deep(const Imf::Header& header) { return header.hasType() && Imf::isDeepData(header.type()); }

/// Returns a part's description, without its channels. Chromaticities are shared by all parts, so only the first need
/// have them.
ImageFile::Part describe_part(const Imf::MultiPartInputFile& file, int index) {
    const Imf::Header& header = file.header(index);

    if (!file.partComplete(index)) throw Error("is truncated");
    ImageFile::Part part{header.hasName() ? header.name() : "", window_of(header.displayWindow()),
                         window_of(header.dataWindow()), header.pixelAspectRatio()};
    if (const Imf::Header& tagged = Imf::hasChromaticities(header) ? header : file.header(0);
        Imf::hasChromaticities(tagged)) {
        const auto& [red, green, blue, white] = Imf::chromaticities(tagged);
        part.primaries = {{red.x, red.y, green.x, green.y, blue.x, blue.y, white.x, white.y}};
    }
    part.is_cube_map = Imf::hasEnvmap(header) && Imf::envmap(header) == Imf::ENVMAP_CUBE;
    return part;
}

/// Reads a part's pixels. If `only` is not empty, just the channels that it lists are read.
ImageFile::Part read_part(Imf::MultiPartInputFile& file, int index, const ChannelNames& only = {}) {
    const Imf::Header& header = file.header(index);
    ImageFile::Part part = describe_part(file, index);
    Imf::FrameBuffer slices;
    for (auto entry = header.channels().begin(); entry != header.channels().end(); ++entry) {
        if (!only.empty() && !only.contains(entry.name())) continue;
        const Imf::Channel& stored = entry.channel();
        const ScalarType type =
            std::array{ScalarType::uint32, ScalarType::float16, ScalarType::float32}.at(stored.type);
        const std::size_t row_bytes = size_of(type) * static_cast<std::size_t>(part.data.width() / stored.xSampling);
        const SharedBytes values(static_cast<std::size_t>(part.data.height() / stored.ySampling), row_bytes);
        slices.insert(entry.name(), Imf::Slice::Make(stored.type, values.data(), header.dataWindow(), size_of(type),
                                                     row_bytes, stored.xSampling, stored.ySampling));
        part.channels.push_back({only.empty() ? entry.name() : only.at(entry.name()),
                                 std::array{"uint", "half", "float"}.at(stored.type), type, values, stored.xSampling,
                                 stored.ySampling});
    }
    if (part.channels.empty()) return part;
    Imf::InputPart pixels(file, index);
    pixels.setFrameBuffer(slices);
    pixels.readPixels(part.data.top, part.data.bottom - 1);
    return part;
}

/// The channels of one part that share a prefix, such as `ViewLayer.Combined.`.
struct ColorLayer {
    int part;
    std::string name;  ///< The prefix in lower case, or the part's name if there is no prefix.
    bool has_prefix;
    ChannelNames channels;  ///< Maps the file's names to R, G, B, A, Y, RY and BY.

    bool has(std::string_view role) const {
        return std::ranges::any_of(channels, [&](const auto& entry) { return entry.second == role; });
    }

    /// Ranks how likely this layer is to be the beauty image rather than an AOV. Returns 0 if it is no picture.
    int rank() const {
        if (!has("R") && (!has("Y") || has_prefix)) return 0;
        const std::string last = name.substr(name.rfind('.') + 1);
        if (!has_prefix && part == 0) return 4;
        if (name == "composite.combined") return 3;
        return last == "combined" || last == "beauty" || last == "rgba" || last == "rgb" || last == "c" ? 2 : 1;
    }
};

std::vector<ColorLayer> color_layers(const Imf::MultiPartInputFile& file) {
    static const std::map<std::string, std::string> roles{{"r", "R"}, {"red", "R"},  {"g", "G"},  {"green", "G"},
                                                          {"b", "B"}, {"blue", "B"}, {"a", "A"},  {"alpha", "A"},
                                                          {"y", "Y"}, {"ry", "RY"},  {"by", "BY"}};
    std::vector<ColorLayer> layers;
    for (int part = 0; part < file.parts(); ++part) {
        const Imf::Header& header = file.header(part);
        std::map<std::string, ChannelNames> by_prefix;
        for (auto entry = header.channels().begin(); entry != header.channels().end(); ++entry) {
            const std::string name = entry.name();
            const std::size_t cut = name.rfind('.') + 1;
            const auto role = roles.find(lower_case(name.substr(cut)));
            if (role != roles.end()) by_prefix[name.substr(0, cut - (cut > 0 ? 1 : 0))][name] = role->second;
        }
        for (const auto& [prefix, channels] : by_prefix) {
            const std::string name = prefix.empty() && header.hasName() ? header.name() : prefix;
            ColorLayer layer{part, lower_case(name), !prefix.empty(), channels};
            if (layer.rank() > 0) layers.push_back(std::move(layer));
        }
    }
    return layers;
}

ColorLayer main_layer(const Imf::MultiPartInputFile& file) {
    const std::vector<ColorLayer> layers = color_layers(file);
    if (layers.empty()) throw Error("has neither R, G and B channels, nor Y");
    const ColorLayer& best = *std::ranges::max_element(layers, {}, &ColorLayer::rank);
    if (std::ranges::count(layers, best.rank(), &ColorLayer::rank) == 1) return best;
    std::string names;
    for (const ColorLayer& layer : layers) names += (names.empty() ? "" : ", ") + in_quotes(layer.name);
    throw Error("has the layers {}, and none is plainly the picture; save that one alone", names);
}

/// The library's RGBA interface rebuilds the colours of a luminance and chroma picture with the format's own filter.
ImageFile::Part read_luminance_and_chroma(ImageFile::Part part, const std::string& bytes) {
    const auto width = static_cast<std::size_t>(part.data.width());
    const SharedBytes pixels(static_cast<std::size_t>(part.data.height()), width * sizeof(Imf::Rgba));
    Imf::StdISStream stream;
    stream.str(bytes);
    Imf::RgbaInputFile file(stream);
    file.setFrameBuffer(Imf::ComputeBasePointer(pixels.as<Imf::Rgba>().data(), file.dataWindow()), 1, width);
    file.readPixels(part.data.top, part.data.bottom - 1);
    const std::span<const std::uint16_t> halves = pixels.as<std::uint16_t>();
    for (std::size_t channel = 0; channel < 4; ++channel) {
        const SharedBytes values(halves.size() / 4, sizeof(std::uint16_t));
        for (std::size_t i = 0; i < halves.size() / 4; ++i) values.as<std::uint16_t>()[i] = halves[4 * i + channel];
        part.channels.push_back({std::string(1, "RGBA"[channel]), "half", ScalarType::float16, values});
    }
    return part;
}

ImageFile::Part read_color(Imf::MultiPartInputFile& file, const std::string& bytes) {
    const ColorLayer layer = main_layer(file);
    if (is_deep(file.header(layer.part))) throw Error("is a deep EXR; flatten it first");
    const PixelWindow data = describe_part(file, layer.part).data;
    check_bitmap_size(data.width(), data.height());
    if (layer.has("R") || !layer.has("RY")) return read_part(file, layer.part, layer.channels);
    if (layer.part != 0) throw Error("has its luminance and chroma in a later part; save that one alone");
    return read_luminance_and_chroma(describe_part(file, 0), bytes);
}

}  // namespace

ImageFile parse_exr(const std::string& bytes, bool only_color) {
    try {
        Imf::StdISStream stream;
        stream.str(bytes);
        Imf::MultiPartInputFile file(stream);
        ImageFile image{"OpenEXR", true, {}};
        if (Imf::hasFramesPerSecond(file.header(0))) image.fps = double{Imf::framesPerSecond(file.header(0))};
        if (only_color) image.parts.push_back(read_color(file, bytes));
        for (int index = 0; !only_color && index < file.parts(); ++index) {
            const bool has_samples = is_deep(file.header(index));
            image.parts.push_back(has_samples ? describe_part(file, index) : read_part(file, index));
            if (has_samples) read_deep_samples(file, index, bytes.size(), image.parts.back());
        }
        return image;
    } catch (const Iex::BaseExc& error) {
        // The library names the stream, which is not the file's name.
        std::string cause = error.what();
        constexpr std::string_view stream_name = " \"(string)\"";
        if (const std::size_t at = cause.find(stream_name); at != std::string::npos)
            cause.erase(at, stream_name.size());
        throw Error("is truncated, or not a readable EXR file: {}", cause);
    }
}

}  // namespace mote
