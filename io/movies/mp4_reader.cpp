// The ISO base media file format is a tree of boxes, each with its length and a name of four letters.

#include "io/movies/mp4_reader.hpp"

#include <algorithm>
#include <optional>

#include "io/files/byte_reader.hpp"
#include "io/files/input_file.hpp"

namespace mote {
namespace {

struct BoxHeader {
    std::string name;
    std::size_t header_size;
    std::uint64_t size;  ///< The size of the whole box, header included.
};

/// `room` is how many bytes there are from the box's start to the end of its parent.
BoxHeader box_header(std::string_view start, std::uint64_t room) {
    ByteReader in(start, true);
    std::uint64_t size = in.take<std::uint32_t>();
    const std::string name(in.take_bytes(4));
    if (size == 1) size = in.take<std::uint64_t>();
    BoxHeader box{name, start.size() - in.rest().size(), size == 0 ? room : size};
    if (box.size < box.header_size || box.size > room) throw Error("is truncated");
    return box;
}

/// Removes boxes from `boxes` up to the first with that name, and returns its content.
std::optional<std::string_view> take_box(std::string_view& boxes, std::string_view name) {
    while (boxes.size() >= 8) {
        const BoxHeader box = box_header(boxes, boxes.size());
        const std::string_view content = boxes.substr(box.header_size, box.size - box.header_size);
        boxes.remove_prefix(box.size);
        if (box.name == name) return content;
    }
    return std::nullopt;
}

/// `path` has the names of nested boxes, with spaces between.
ByteReader open_box(std::string_view boxes, std::string_view path) {
    while (!path.empty()) {
        const std::string_view name = take_word(path);
        const std::optional<std::string_view> content = take_box(boxes, name);
        if (!content) throw Error("has a track without '{}'", name);
        boxes = *content;
    }
    return ByteReader(boxes, true);
}

MovieInfo describe_track(std::string_view track) {
    MovieInfo info;
    ByteReader format = open_box(track, "mdia minf stbl stsd");
    format.take_bytes(40);  // Skips the version, the count, and the first entry up to its size in pixels.
    info.width = format.take<std::uint16_t>();
    info.height = format.take<std::uint16_t>();

    ByteReader clock = open_box(track, "mdia mdhd");
    // Skips the flags and two dates, whose size depends on the version.
    clock.take_bytes(clock.take<std::uint8_t>() == 1 ? 19 : 11);
    const double ticks_a_second = clock.take<std::uint32_t>();

    ByteReader durations = open_box(track, "mdia minf stbl stts");
    durations.take_bytes(4);
    double ticks = 0;
    for (auto runs = durations.take<std::uint32_t>(); runs > 0; --runs) {
        const auto frames = durations.take<std::uint32_t>();
        info.frames += frames;
        ticks += 1.0 * frames * durations.take<std::uint32_t>();
    }
    info.fps = ticks > 0 ? static_cast<double>(info.frames) * ticks_a_second / ticks : 0;
    return info;
}

}  // namespace

MovieInfo parse_movie_index(std::string_view index) {
    while (const std::optional<std::string_view> track = take_box(index, "trak")) {
        ByteReader handler = open_box(*track, "mdia hdlr");
        handler.take_bytes(8);
        if (handler.take_bytes(4) == "vide") return describe_track(*track);
    }
    return {};
}

MovieInfo read_movie_info(const std::filesystem::path& path) {
    const RegularFile file(path);
    const auto read = [&](std::uint64_t at, std::uint64_t size) {
        std::string bytes(std::min(size, file.size() - at), '\0');
        file.read(at, bytes);
        return bytes;
    };
    try {
        std::optional<MovieInfo> info;
        for (std::uint64_t at = 0; at < file.size();) {
            const BoxHeader box = box_header(read(at, 16), file.size() - at);
            if (box.name == "moov") info = parse_movie_index(read(at + box.header_size, box.size - box.header_size));
            at += box.size;
        }
        if (info) return *info;
    } catch (const Error&) {  // Whichever box is wrong, the user can do only one thing about it.
    }
    throw Error("{}: is truncated, or not a movie", path.string());
}

}  // namespace mote
